//! The closed classes of English that the grammar knows. The verbs that gamma can verify are in the library.

use gamma_world::side::Side;

use crate::numbers;

/// Whether a word is in a list of words with spaces between them.
pub fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

pub const ARTICLES: &str = "the a an this that these those its their my your";
pub const QUANTIFIERS: &str = "all every each both any another either some";
pub const PRONOUNS: &str = "it them itself everything anything";
pub const PARTICLES: &str = "up down back out off away over open closed shut aside";
pub const NEGATIONS: &str = "not no never don't dont doesn't isn't aren't without nothing none neither nor";
const PREPOSITIONS: &str = "in into inside within on onto upon atop to towards toward from of off out at by near next \
    beside besides alongside adjacent behind under underneath beneath below above over with using for between against \
    across around along through outside past beyond via like as about close closer infront";
const CONNECTIVES: &str = "and or but then so if unless until till while when whenever before after because except \
    excluding otherwise else instead finally afterwards also too please thanks now than that which who where what \
    whose how is are was were be been has have had do does did will would should must i you we me he they there here";
const ADVERBS: &str = "once twice thrice times again up down away aside together apart forward forwards backward \
    backwards upward upwards downward downwards leftwards rightwards inwards outwards sideways upright upside clockwise \
    anticlockwise counterclockwise halfway almost today tomorrow later soon fast first last very just only";
/// They begin a clause about the noun before them.
const PARTICIPLES: &str = "hiding covering containing concealing holding lying sitting standing placed located resting \
    followed";
/// No noun has one of these in it.
const PLAIN_VERBS: &str = "put move pick take remove pour grab get bring";
const NOUNS_IN_LY: &str = "jelly fly lily butterfly dragonfly family belly trolly dolly woolly curly assembly supply";

/// Verbs that gamma cannot verify. Any other word is taken for one only if an article or a pronoun follows it.
pub const OTHER_VERBS: &str = "add adjust align arrange attach brush build bunch change clean clear coil connect \
    create crumple cut detach disconnect draw erase extend fill fix flatten flick flip fold form gather hang hook imitate \
    lean lock loop lower make mix plug pull rearrange replace rinse roll rotate scoop screw scrub separate shake sort spell \
    spill spread squeeze stir straighten stretch sweep swing switch tie tilt turn twist type unfold unlock unplug unroll \
    unscrew unstack untangle untie unwrap unzip use wait wash wave wipe wrap write zip";
/// With one of these, even a verb of the library asks for more than its evidence shows.
pub const MANNERS: &str = "forward forwards backward backwards upward upwards downward downwards inwards outwards \
    sideways upright upside clockwise anticlockwise counterclockwise horizontally vertically diagonally together apart \
    separately slightly partially fully completely halfway around across along against between through using closer \
    further farther towards toward away up down some half outside above below";

/// Nouns that name the bench itself, unless the pack has a class of that name.
pub const BENCHES: &str = "table tabletop counter countertop desk desktop bench workbench worktop surface";
/// Parts of a thing that no predicate can tell.
pub const REGIONS: &str =
    "edge corner end side front back bottom top middle center centre left right part rear position place";
/// Nouns that fit whatever can be picked up.
pub const ANY_THING: &str = "object thing item";
pub const CONTENTS: &str = "contents content";
/// With no pack: nouns for what is hinged or loose, and is not picked up as one thing.
pub const NOT_CARRIED: &str = "faucet tap spout nozzle door lever contents content spoonful spoonfuls handful";
/// With no pack: what can be tipped. Anything else that is poured is in some vessel that the words do not name.
pub const VESSELS: &str = "cup mug glass bowl jug jar bottle can tin pot pan kettle teapot pitcher box carton container \
    bag packet plate tray basket bucket bin dish tumbler flask";
pub const LIDS: &str = "lid cover cap";
/// Plurals that name one thing.
pub const PAIRS: &str = "scissors tongs pliers pants trousers shorts jeans glasses eyeglasses sunglasses goggles \
    headphones earphones blinds tweezers";
/// With no pack, "the black and white bowl" is one noun.
pub const COLOURS: &str = "red green blue yellow orange purple pink brown black white grey gray silver gold beige cream \
    peach maroon teal clear transparent";

/// Words that link a noun to one that describes it, each with what it says.
pub const RELATIONS: [(&str, Relation); 7] = [
    ("on,in,inside,inside of,within,at,atop,on top of,on the top of,at the top of", Relation::On),
    ("from,from inside,from inside of,from the top of,from top of,from on top of,off,off of,out of", Relation::From),
    ("next to,beside,near,near to,by,close to,nearest,nearest to,closest to", Relation::Nearest),
    ("farthest from,furthest from", Relation::Farthest),
    ("under,underneath,beneath,from under,from underneath,from beneath", Relation::Under),
    ("of,with", Relation::Other),
    ("to,into,onto,for,above,below,over", Relation::Direction),
];
pub const SIDES_OF: [(&str, Side); 4] = [
    (
        "left of,to the left of,on the left of,at the left of,on the left side of,to the left side of,from the left of,\
      from the left side of",
        Side::Left,
    ),
    (
        "right of,to the right of,on the right of,at the right of,on the right side of,to the right side of,\
      from the right of,from the right side of",
        Side::Right,
    ),
    ("in front of", Side::Below),
    ("behind", Side::Above),
];
/// Phrases with no noun that single a thing out by where it is.
pub const ENDS: [(&str, Option<Side>); 5] = [
    (
        "on the left,at the left,to the left,from the left,on the left side,on the far left,at the far left",
        Some(Side::Left),
    ),
    (
        "on the right,at the right,to the right,from the right,on the right side,on the far right,at the far right",
        Some(Side::Right),
    ),
    ("in the front,at the front,from the front,in front,at the bottom,from the bottom", Some(Side::Below)),
    ("in the back,at the back,from the back,at the top,from the top", Some(Side::Above)),
    ("in the middle,in the center,in the centre", None),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    On,
    From,
    Nearest,
    Farthest,
    Under,
    Toward(Side),
    /// No filter can tell it.
    Other,
    /// It says where a thing goes, and describes none.
    Direction,
}

pub fn relation(link: &str) -> Option<Relation> {
    let sides = SIDES_OF.into_iter().map(|(links, side)| (links, Relation::Toward(side)));
    RELATIONS.into_iter().chain(sides).find(|(links, _)| links.split(',').any(|it| it == link)).map(|(_, it)| it)
}

/// The side that such a phrase counts from, or `Some(None)` for the middle.
pub fn end(phrase: &str) -> Option<Option<Side>> {
    ENDS.into_iter().find(|(phrases, _)| phrases.split(',').any(|it| it == phrase)).map(|(_, side)| side)
}

/// Whether it may stand anywhere in a noun.
pub fn is_a_noun_word(word: &str) -> bool {
    let closed =
        [ARTICLES, QUANTIFIERS, PRONOUNS, NEGATIONS, PREPOSITIONS, CONNECTIVES, ADVERBS, PARTICIPLES, PLAIN_VERBS];
    word.starts_with(char::is_alphabetic)
        && !closed.into_iter().any(|list| is_in(list, word))
        && !is_in("open closed shut back", word)
        && (!word.ends_with("ly") || is_in(NOUNS_IN_LY, word))
        && numbers::read_cardinal(word).is_none()
}

pub fn is_plural(word: &str) -> bool {
    word.ends_with('s')
        && !["ss", "us", "os", "as", "is", "'s"].iter().any(|end| word.ends_with(end))
        && !is_in(PAIRS, word)
        || is_in("tomatoes potatoes legos bananas sodas pizzas", word)
}

/// What a plural may be the plural of.
pub fn singulars(word: &str) -> impl Iterator<Item = String> {
    let endings = [("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe")];
    endings.into_iter().filter_map(move |(plural, singular)| Some(format!("{}{singular}", word.strip_suffix(plural)?)))
}

/// The plain verbs that a word may be a form of, such as "put" for "putting".
pub fn stems(word: &str) -> Vec<String> {
    let irregular =
        [("took", "take"), ("taken", "take"), ("got", "get"), ("held", "hold"), ("laid", "lay"), ("hid", "hide")];
    let mut stems = vec![word.to_owned()];
    stems.extend(irregular.into_iter().filter(|(form, _)| *form == word).map(|(_, stem)| stem.into()));
    if let Some(stem) = word.strip_suffix("ing").or(word.strip_suffix("ed")) {
        let mut undoubled = stem.to_owned();
        undoubled.pop();
        stems.extend([stem.into(), format!("{stem}e"), undoubled]);
    }
    stems
}
