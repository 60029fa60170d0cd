//! The grammar's rules, over words. They find clauses and phrases, and leave open which phrase belongs to what.

use peg::RuleResult;

use super::syntax::*;
use crate::{
    form::{Replay, Turn},
    lexicon::{
        Lexicon, Phrases,
        words::{self, ARTICLES, COLOURS, MANNERS, NEGATIONS, OTHER_VERBS, PARTICLES, PRONOUNS, QUANTIFIERS, is_in},
    },
    numbers,
};

pub use english::{correction, instruction, is_a_halt, is_an_ending, is_an_objection, question};

/// The longest phrase at `at` that `is_followed_well` accepts.
fn longest(
    phrases: &Phrases,
    input: &[&str],
    at: usize,
    is_followed_well: impl Fn(usize) -> bool,
) -> RuleResult<String> {
    match phrases.at(&input[at..]).into_iter().map(|length| at + length).find(|end| is_followed_well(*end)) {
        Some(end) => RuleResult::Matched(end, input[at..end].join(" ")),
        None => RuleResult::Failed,
    }
}

/// As [`longest`] for a verb, which may also be in another form, such as "picking up" or "picked up".
fn inflected_verb(lexicon: &Lexicon, input: &[&str], at: usize) -> RuleResult<String> {
    for stem in input.get(at).map(|word| words::stems(word)).unwrap_or_default() {
        let plain: Vec<&str> = [stem.as_str()].into_iter().chain(input[at + 1..].iter().take(2).copied()).collect();
        if let Some(&length) = lexicon.verbs.at(&plain).first() {
            return RuleResult::Matched(at + length, plain[..length].join(" "));
        }
    }
    RuleResult::Failed
}

peg::parser! {
    grammar english<'a>(lexicon: &Lexicon) for [&'a str] {
        rule of(list: &str) -> &'a str = [word if is_in(list, word)] { word }
        rule end() = ![_]

        // Joining clauses

        pub rule instruction() -> Vec<Run> = opening() runs:runs() closing() { runs }
        rule runs() -> Vec<Run> = run() ++ then()
        // Half a request, as in "I want the cube", is not where a refusal should point.
        rule opening() = (of(", . ! hey hi ok okay robot please kindly just now first firstly next then also and") / quiet!{ request() } / numbering())*
        rule request() = of("can could would will") ["you"] / ["i"] of("want need") ["you"] ["to"]
            / (["i"] ["would"] / ["i'd"]) ["like"] ["you"] ["to"] / ["go"] ["ahead"] ["and"] / ["try"] ["to"] / ["let's"]
        rule closing() = (of(", . ; ! ? please thanks now") / ["thank"] ["you"] / ["for"] ["me"])* end()
        rule and() = of(", and & also please plus")+ !closing()
        rule sequel() = of("then finally lastly afterwards subsequently . ; !") / ["next"] !["to"] / ["after"] of("that this") / numbering()
        // As in "2. lift the cup" and "second, lift the cup".
        rule numbering() = number() ["."] &verb() / of("second third secondly thirdly") &([","]? verb() determiner_word())
        rule then() = of(", and")* sequel() (sequel() / of(", and also please now") / request())* !closing()
        rule boundary() = closing() / then() / and() / of("if unless until till before after otherwise else but instead only")

        rule run() -> Run
            = guard:guard() (of(", then"))* commands:commands() otherwise:otherwise()? {
                Run { commands, guard: Some(Guard { otherwise: otherwise.unwrap_or_default(), ..guard }) }
            }
            / ["before"] later:inflected() [","] first:commands() {
                Run { commands: vec![Command::Reversed(later, first)], guard: None }
            }
            / ["after"] first:inflected() [","] later:commands() { Run { commands: [first, later].concat(), guard: None } }
            / commands:ordered() guard:([","]? guard:guard() otherwise:otherwise()? {
                Guard { otherwise: otherwise.unwrap_or_default(), ..guard }
            })? { Run { commands, guard } }
        rule ordered() -> Vec<Command> = first:commands() order:order()? {
            match order {
                Some((true, second)) => vec![Command::Reversed(first, second)],
                Some((false, second)) => [first, second].concat(),
                None => first,
            }
        }
        // Whether what it introduces comes first.
        rule order() -> (bool, Vec<Command>)
            = [","]? ["before"] second:(inflected() / likewise()) { (false, second) }
            / [","]? ["after"] second:(inflected() / likewise()) { (true, second) }
            / [","]? ["but"] ["first"] second:commands() { (true, second) }
        // As in "put the red cube on the plate before the green one".
        rule likewise() -> Vec<Command> = start:position!() things:nouns() end:position!() &boundary() {
            vec![Command::Clause(Clause { span: start..end, verbs: vec![], things, complements: vec![Complement::Filler] })]
        }
        rule otherwise() -> Vec<Command>
            = of(", . ; and or but")* (of("otherwise else") / ["if"] ["not"]) [","]? commands:commands() { commands }
        rule inflected() -> Vec<Command> = (["you"] ["have"]? / ["you've"])? clauses:(
            start:position!() verb:inflected_verb() clause:rest(start, vec![verb]) &boundary() { Command::Clause(clause) }
        ) ++ ["and"] { clauses }

        rule commands() -> Vec<Command> = first:command() rest:(!then() and() it:command() { it })* { [vec![first], rest].concat() }
        #[cache]
        rule command() -> Command
            = it:(as_shown() / watch() / leave_open() / do_the_same() / repeat()) &boundary() { it }
            / start:position!() verbs:verbs() it:rest(start, verbs) &boundary() { Command::Clause(it) }
            / start:position!() unverified() end:position!() { Command::Unverified(start..end) }
            / start:position!() !verb() it:rest(start, vec![]) &boundary() {?
                if it.span.is_empty() { Err("a clause") } else { Ok(Command::Clause(it)) }
            }

        rule demonstration() = ["what"] ["i"] ["just"]? (of("showed did demonstrated") / of("show do")) ["you"]?
            / ["what"] ["you"] ["just"]? ["saw"] / ["what"] ["was"] of("shown demonstrated")
            / of("the my") of("demonstration demo video steps moves actions") / ["as"] ["i"] of("showed did") ["you"]?
            / ["as"] of("shown demonstrated") / ["the"] ["same"] ["as"] (["me"] / ["i"] ["did"]) / ["me"]
        rule as_shown() -> Command
            = of("do repeat copy imitate replay redo reproduce") ["exactly"]? demonstration() [","]? ["but"]? (in_reverse() / ["backwards"]) {
                Command::AsShown(Replay::Reversed)
            }
            / of("do repeat copy imitate replay redo reproduce") ["exactly"]? demonstration() ([","]? in_order())? {
                Command::AsShown(Replay::InOrder)
            }
            / ["reverse"] demonstration() { Command::AsShown(Replay::Reversed) }
            / ["undo"] demonstration() { Command::AsShown(Replay::Undone) }
        rule watch() -> Command = ["watch"] demonstration()? of("carefully closely")? { Command::Watch }
        rule leave_open() -> Command = start:position!() of("leave keep") ["it"] ["open"] end:position!() { Command::LeaveOpen(start..end) }
        rule do_the_same() -> Command = start:position!() ["do"] ["the"] ["same"] ["thing"]? of("with for to") things:nouns() end:position!() {
            Command::Clause(Clause { span: start..end, verbs: vec![], things, complements: vec![Complement::Filler] })
        }
        rule repeat() -> Command = start:position!() times:repetition() end:position!() { Command::Repeat { times, span: start..end } }
        rule repetition() -> u32
            = of("repeat repeating do doing") what_came_before()? more:more_times() { more + 1 }
            / of("repeat repeating do doing") what_came_before()? times:times() { times }
            / of("repeat do") what_came_before()? ["again"] { 2 }
            / ["repeat"] what_came_before()? { 2 }
        rule what_came_before() = of("this that the") ["same"]? of("action step motion process sequence") / of("this that it so")
        rule more_times() -> u32 = ["once"] ["more"] { 1 } / it:number() ["more"] of("time times") { it } / it:times() ["more"] { it }

        // A clause that goes to the policy as it is

        rule unverified()
            = !verb() !of("repeat repeating") &(other_verb() / [word if words::is_a_noun_word(word)] particle()? (determiner_word() / of(PRONOUNS))) raw()
            / &(of(MANNERS) other_verb()) raw()
            / &(of(MANNERS)? verb()) &((!raw_end() !of(MANNERS) [_])* of(MANNERS)) raw()
            / &other_verb() raw()
        rule other_verb() = of(OTHER_VERBS)
        rule raw() = (!raw_end() [word if !word.contains(char::is_control)])+
        rule raw_end() = ["instead"]? closing() / then() / and() begins_a_clause() / [","]? guard()
        rule begins_a_clause()
            = #{|input, at| if lexicon.begins_a_verb(&input[at..]) { RuleResult::Matched(at, ()) } else { RuleResult::Failed }}
                ([_] (determiner_word() / of(PRONOUNS) / particle() / of("on in inside")) / !noun_word())
            / [word if words::is_a_noun_word(word) && !is_in(COLOURS, word)] (of("the a an") / of(PRONOUNS))
            / of(MANNERS) verb() / of(NEGATIONS) / of("repeat repeating do")

        // A clause of the library's

        rule verb() -> String = #{|input, at| longest(&lexicon.verbs, input, at, |_| true)} / expected!("a verb")
        rule inflected_verb() -> String = #{|input, at| inflected_verb(lexicon, input, at)} / expected!("a verb")
        rule verbs() -> Vec<String> = verb() ++ (of(", and then")+)
        rule particle() -> &'a str = of(PARTICLES)
        rule rest(start: usize, verbs: Vec<String>) -> Clause
            = of("only just")? things:nouns()? complements:complement()* end:position!() {
                Clause { span: start..end, verbs, things: things.unwrap_or_default(), complements }
            }
        rule nouns() -> Vec<Noun> = (["both"] &(definite() noun() ["and"] noun()))? it:noun() ++ ((of(", and &")+ (["then"] !verb())? / ["then"] !verb() / ["followed"] ["by"]) !begins_a_clause() !numbering()) { it }

        rule complement() -> Complement
            = (of("to in at into on") (["the"] of("place spot location position"))?)? ["where"] it:former() { it }
            / of("to in at into on") of("its their") of("original old initial starting previous former")? of("place places spot position positions location") {
                Complement::Former(None)
            }
            / ["in"] ["the"]? ["place"] ["of"] it:noun() { Complement::Former(Some(it)) }
            / [","]? in_reverse() { Complement::InReverse }
            / [","]? in_order() { Complement::InOrder }
            / [","]? ["for"]? it:times() { Complement::Times(it) }
            / [","]? (["except"] ["for"]? / ["but"] !(["first"] verb()) ["not"]? / ["excluding"] / ["apart"] ["from"] / ["other"] ["than"]) it:nouns() ([","] &phrase())? {
                Complement::Except(it)
            }
            / (of("again too please first afterwards") / ["as"] ["well"] / [","]? ["one"] (["by"] ["one"] / ["at"] ["a"] ["time"])) {
                Complement::Filler
            }
            / ["there"] &boundary() { Complement::There }
            / it:phrase() { Complement::Phrase(it) }
            / it:particle() { Complement::Particle(it.into()) }
        rule former() -> Complement
            = it:noun() of("was were") of("put placed") { Complement::WherePut(it) }
            / ["you"] of("put placed") it:noun() { Complement::WherePut(it) }
            / it:noun() (of("was were stood started began") / ["used"] ["to"] ["be"] / ["came"] ["from"]) of("before originally earlier")? !inflected_verb() {
                Complement::Former(Some(it))
            }
            / ["they"] (of("were stood started") / ["came"] ["from"]) of("before originally earlier")? { Complement::Former(None) }
            / ["you"] of("found took got") of("it them") ["from"]? { Complement::Former(None) }
        rule in_reverse() = ["in"] ["the"]? of("reverse reversed opposite") ["order"]? / ["reversed"]
        rule in_order() = ["in"] (["the"] ["same"] / of("this that"))? ["order"] / ["respectively"]
        rule times() -> u32 = ["once"] { 1 } / ["twice"] { 2 } / ["thrice"] { 3 } / it:number() of("time times") { it }
        rule number() -> u32 = [word if numbers::read_cardinal(word).is_some()] {? numbers::read_cardinal(word).ok_or("a number") }

        #[cache]
        rule phrase() -> Phrase
            = start:position!() link:ending() !noun_word() !["of"] end:position!() { Phrase { span: start..end, link, noun: None } }
            / start:position!() link:link() noun:noun() end:position!() (["and"] &of("into onto") {? (link == "out of").then_some(()).ok_or("a clause") })? {
                Phrase { span: start..end, link, noun: Some(noun) }
            }
            // As in "put the pepper inside".
            / start:position!() link:(["on"] ["top"] { "on" } / it:of("inside in on") ["there"]? { it }) &boundary() end:position!() {
                let noun = Noun { span: end..end, determiner: Determiner::It, words: vec![], relative: None };
                Phrase { span: start..end, link: link.into(), noun: Some(noun) }
            }
        rule ending() -> String = #{|input, at| longest(&lexicon.endings, input, at, |_| true)} / expected!("an ending")
        rule link() -> String = #{|input, at| longest(&lexicon.links, input, at, |end| end < input.len())} / expected!("a link")

        // Nouns

        #[cache]
        rule noun() -> Noun = start:position!() head:head() relative:relative()? end:position!() {
            Noun { span: start..end, determiner: head.0, words: head.1, relative: relative.map(Box::new) }
        }
        rule head() -> (Determiner, Vec<String>)
            = ["it"] { (Determiner::It, vec![]) }
            / (of("all both each") ["of"])? ["them"] of("all both")? { (Determiner::Them, vec![]) }
            / ["all"] it:&(of("but except") ["for"]? it:noun() { it }) { (Determiner::All, it.words.last().cloned().into_iter().collect()) }
            / ["everything"] ["else"] { (Determiner::All, vec!["other".into(), "thing".into()]) }
            / ["everything"] { (Determiner::All, vec!["thing".into()]) }
            / ["the"] ["rest"] ["of"] ["the"] it:noun_words() { (Determiner::All, [vec!["other".into()], it].concat()) }
            / ["the"] of("rest others") !noun_word() { (Determiner::All, vec!["other".into(), "ones".into()]) }
            / ["the"] ["one"] &ends_the_noun() { (Determiner::Definite, vec!["one".into()]) }
            / determiner:determiner() it:noun_words() { (determiner, it) }
            / ["the"] ["one"] { (Determiner::Definite, vec!["one".into()]) }
            / ["the"] ["ones"] { (Determiner::All, vec!["ones".into()]) }
            / (of("this that") ["one"] / ["that"] &closing()) { (Determiner::It, vec![]) }
            / ["another"] ["one"]? { (Determiner::Another, vec!["one".into()]) }
            / ["both"] { (Determiner::Them, vec![]) }
            / !begins_a_clause() it:noun_words() { (Determiner::Bare, it) }
        rule determiner_word() = of(ARTICLES) / of(QUANTIFIERS) / number()
        rule definite() = of("the this that these those my your its it's their")
        rule determiner() -> Determiner
            = (["all"] ["of"]?)? definite()? count:number() !["of"] { if count == 1 { Determiner::Indefinite } else { Determiner::Count(count) } }
            / ["any"]? count:number() ["of"] definite() { if count == 1 { Determiner::Indefinite } else { Determiner::Count(count) } }
            / ["both"] ["of"]? definite()? { Determiner::Count(2) }
            / of("all each every") (["one"]? ["of"])? definite()? { Determiner::All }
            / of("any either") (["of"] definite())? { Determiner::Indefinite }
            / of("a an") { Determiner::Indefinite }
            / ["another"] { Determiner::Another }
            / definite() { Determiner::Definite }

        rule noun_words() -> Vec<String> = first:(first_word() / noun_part()) rest:(!ends_the_noun() it:noun_part() { it })* one:(it:of("one") !(["by"] ["one"] / ["at"] ["a"]) { it })? {
            [first, rest.concat(), one.map(String::from).into_iter().collect()].concat()
        }
        // As "left" does in "the cup left of the plate", and "nearest" in "the cup nearest the plate".
        rule ends_the_noun() = of("left right") (["of"] / closing() / of("on in") / boundary()) / of("nearest closest farthest furthest hidden") !noun_word()
            / of("hides hide covers") determiner_word() / ["instead"]
        // These may come before a noun, and are something else after one.
        rule first_word() -> Vec<String>
            = !name() it:of("open closed first last back") &(noun_part() / ["one"] / ["of"]) { vec![it.into()] }
            / [word if numbers::read_ordinal(word).is_some()] { vec![word.into()] }
        rule noun_part() -> Vec<String>
            = it:name() { it.split(' ').map(String::from).collect() }
            / it:adjective() joint:$(of(", and /")+ ["the"]?) &(of(COLOURS) / adjective() noun_word()) {?
                let words = [it].into_iter().chain(joint.iter().copied()).map(String::from);
                if lexicon.names.is_empty() { Ok(words.collect()) } else { Err("a noun") }
            }
            / !(verb() (of("the a an") / of(PRONOUNS))) it:noun_word() { vec![it.into()] }
        rule adjective() -> &'a str = of(COLOURS) / of("left right upper lower")
        rule noun_word() -> &'a str = [word if words::is_a_noun_word(word)] { word }
        rule name() -> String = #{|input, at| longest(&lexicon.nouns, input, at, |_| true)} / expected!("a noun")

        rule that() = [","]? of("that which")
        rule is() = of("is are")
        rule relative() -> Relative
            = (that() (of("hides hide covers cover conceals") / is() of("hiding covering")) / of("hiding covering concealing")) it:noun() {
                Relative::Hiding(it)
            }
            / (["with"] / that() of("has have")) it:noun() of("under underneath beneath") of("it them")? !noun() { Relative::Hiding(it) }
            / that()? it:noun() is() ["hidden"]? ["under"] !noun() { Relative::Hiding(it) }
            / that()? ["it"] ["was"] ["previously"]? verb:inflected_verb() of("on in onto into") !noun() {
                Relative::Past { verb, is_target: true, turn: None }
            }
            / that()? of("i you") ["have"]? it:past() { it }
            / that() (of("was were") / of("has have") ["been"]) it:past() { it }
            / (that() is())? of("lying sitting standing resting located hidden") it:state() { Relative::Is(it) }
            / that() (is() ["not"] / of("isn't aren't")) ["already"]? of("on in inside") it:noun() { Relative::Is(State::Off(it)) }
            / that() is() it:state() { Relative::Is(it) }
        rule state() -> State
            = link:link() noun:noun() { State::Placed(link, noun) }
            / it:of("empty hidden covered full") { State::Adjective(it.into()) }
            / ["there"] { State::There }
            / (of("visible present") / ["in"] ["view"]) { State::Present }

        // Conditions

        #[cache]
        rule guard() -> Guard = start:position!() kind:guard_kind() test:test() end:position!() {
            Guard { span: start..end, kind, test, otherwise: vec![] }
        }
        rule guard_kind() -> GuardKind
            = ["only"]? ["if"] { GuardKind::If } / ["unless"] { GuardKind::Unless } / of("until till") { GuardKind::Until }
        rule test() -> Test
            = (["there"] is() / ["there's"]) no:(["no"] ["more"]?)? subject:noun() state:(["left"]? it:state() { it })? ["left"]? {
                let determiner = match subject.determiner {
                    Determiner::Bare => Determiner::Indefinite,
                    other => other,
                };
                Test { subject: Noun { determiner, ..subject }, is_negated: no.is_some(), state: state.unwrap_or(State::Present) }
            }
            / start:position!() ["it's"] not:["not"]? ["already"]? state:state() ["already"]? {
                let subject = Noun { span: start..start + 1, determiner: Determiner::It, words: vec![], relative: None };
                Test { subject, is_negated: not.is_some(), state }
            }
            / subject:noun() is_negated:(is() not:["not"]? { not.is_some() } / of("isn't aren't") { true }) ["already"]? state:state() ["already"]? {
                Test { subject, is_negated, state }
            }

        // What the operator says during a run

        pub rule correction() -> Correction
            = objection()+ it:amendment() ["instead"]? closing() { it }
            / it:amendment() [","]? ["instead"] closing() { it }
            / ["not"] it:noun() closing() { Correction::Not(it) }
        rule objection() = (of("no nope wait stop sorry actually instead rather oops") / ["i"] of("meant mean said")
            / ["not"] (of("this that") ["one"]? / ["there"]) &([","] [_]) / ["wrong"] of("one") / of("forget cancel") of("that it")) of(", . ! :")*
        rule amendment() -> Correction
            = ["not"] it:noun() &(["instead"]? closing()) { Correction::Not(it) }
            / ["use"]? !verb() it:noun() phrases:phrase()* &([","]? ["instead"]? closing()) { Correction::Thing(it, phrases) }
            / it:complement()+ &([","]? ["instead"]? closing()) { Correction::Target(it) }
            / opening() it:runs() { Correction::Instead(it) }

        pub rule is_a_halt() = opening() (halt() of(", . !")*)+ closing()
        rule halt() = of("stop halt wait pause freeze cancel abort") (of("it that now moving") / ["the"] of("arm robot"))?
            / ["hold"] of("on it still") / ["leave"] ["it"] / ["never"] ["mind"] / ["no"]
        pub rule is_an_objection() = (objection() / ["not"]) [_]*
        pub rule is_an_ending() = opening() ((["that's"] / ["that"] ["is"]) of("all it") / of("end quit bye goodbye")) closing()

        pub rule question() -> Question = opening() it:asked() closing() { it }
        rule asked() -> Question
            = (["where"] is() / ["where's"]) it:noun() of("hidden now")? { Question::Where(it) }
            / of("which what") (!of("hides covers") noun_word())* (of("hides covers has") / ["is"] of("hiding covering over")) it:noun() (["under"] ["it"])? { Question::Where(it) }
            / ["under"]? ["which"] noun_word()+ ["is"] it:noun() ["under"]? { Question::Where(it) }
            / (["what"] ["is"] / ["what's"]) ["hidden"]? ["under"] it:noun() phrases:phrase()* { Question::Under(it, phrases) }
            / ["how"] (["many"] ["times"] / ["often"]) of("has have did was were") it:how_often() (["so"] ["far"])? { it }
            / (["what"] ["is"] / ["what's"]) of("left next") (["to"] ["do"])? { Question::Left }
            / ["what"] (of("has have did") (of("it you") / ["been"]) of("done do")) (["so"] ["far"])? { Question::Done }
            / start:position!() ["which"] words:noun_words() (of("was were") / of("did have") of("i you")) relative:past() end:position!() {
                Question::Which(Noun { span: start + 1..end, determiner: Determiner::All, words, relative: Some(Box::new(relative)) })
            }
            / ["how"] ["many"] it:noun() (is() ["there"]?)? { Question::HowMany(it) }
        rule how_often() -> Question
            = (of("it you i") / ["the"] of("robot arm")) !["been"] verb:inflected_verb() thing:noun()? particle:particle()? phrases:phrase()* {
                Question::HowOften { verb: with_particle(verb, particle), thing, phrases }
            }
            / start:position!() determiner:determiner() words:(!(["been"]? inflected_verb() !noun_word()) it:noun_part() { it })+ end:position!()
                ["been"]? verb:inflected_verb() phrases:phrase()* {
                let thing = Some(Noun { span: start..end, determiner, words: words.concat(), relative: None });
                Question::HowOften { verb, thing, phrases }
            }

        rule past() -> Relative = of("previously just")? verb:inflected_verb() turn:turn()? of("previously earlier")? in_the_video()? {
            Relative::Past { verb, is_target: false, turn }
        }
        rule turn() -> Turn = ["last"] { Turn::Last } / [word if numbers::read_ordinal(word).is_some()] {? numbers::read_ordinal(word).map(Turn::Nth).ok_or("an ordinal") }
        rule in_the_video() = ["in"] ["the"] of("video demonstration demo")
    }
}

fn with_particle(verb: String, particle: Option<&str>) -> String {
    particle.map_or(verb.clone(), |particle| format!("{verb} {particle}"))
}
