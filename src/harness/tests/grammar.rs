//! What plain words are read back as, and which are refused.

use std::fmt::Write;

use fastrand::Rng;
use gamma_bank::Bank;
use gamma_tasks::{conversation::hear, instruction::read_back, pack::Pack, plan::outline};

use crate::table::bundled;

/// The steps with ` | ` between them, and `?` before each that is not verified, or else the refusal.
fn read(pack: Option<&Pack>, instruction: &str) -> Result<String, String> {
    let steps = read_back(pack, instruction).map_err(|why| why.to_string())?;
    let texts: Vec<_> =
        steps.iter().map(|it| format!("{}{}", if it.is_verified { "" } else { "?" }, it.text)).collect();
    Ok(texts.join(" | "))
}

#[track_caller]
fn check(pack: Option<&Pack>, cases: &[(&str, &str)]) {
    let mut wrong = String::new();
    for (instruction, steps) in cases {
        let read = read(pack, instruction);
        if read.as_deref() != Ok(steps) {
            writeln!(wrong, "{instruction}\n  wanted {steps}\n  got {read:?}").unwrap();
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[track_caller]
fn check_refusals(cases: &[(&str, &str)]) {
    let (pack, mut wrong) = (bundled("tabletop"), String::new());
    for (instruction, cause) in cases {
        let read = read(Some(&pack), instruction);
        if !read.as_ref().is_err_and(|why| why.contains(cause)) {
            writeln!(wrong, "{instruction}\n  wanted {cause}\n  got {read:?}").unwrap();
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn every_wording_of_one_task_gives_the_same_steps() {
    let wordings = [
        "put the red cube on the plate",
        "PUT THE RED CUBE ON THE PLATE!",
        "\u{feff}  put the\u{a0}red cube on the plate.\r\n",
        "“Put the red cube on the plate”",
        "could you please place the red cube onto the plate? Thanks",
        "place red cube on plate",
        "grab the red cube and put it on the plate",
        "pick the red cube up, then set it down on the plate",
        "put only the red cube on the plate",
        "pick up and place the red cube on the plate",
        "I'd like you to lay the red cube on the plate once",
    ];
    let steps = "pick up the red cube | put the red cube on the plate";
    check(Some(&bundled("tabletop")), &wordings.map(|it| (it, steps)));
}

#[test]
fn steps_come_in_the_order_that_the_words_give() {
    let wordings = [
        "touch the red cube, then touch the green cube",
        "touch the red cube, then the green one",
        "touch the red cube followed by the green one",
        "first touch the red cube. After that, touch the green cube.",
        "touch the red cube before the green one",
        "1. touch the red cube 2. touch the green cube",
        "first touch the red cube, second touch the green cube",
        "touch the red cube, then do the same with the green one",
        "touch both the red cube and the green cube",
        "touch the green cube after touching the red cube",
        "before you touch the green cube, touch the red cube",
        "touch the green cube, but first touch the red cube",
        "touch the green cube and the red cube in reverse order",
    ];
    check(Some(&bundled("tabletop")), &wordings.map(|it| (it, "touch the red cube | touch the green cube")));
}

#[test]
fn a_verb_brings_the_steps_that_it_needs() {
    let cases = [
        (
            "pick up the red cube, then the green one",
            "pick up the red cube | put the red cube down | pick up the green cube",
        ),
        ("cover the red cube with the cup", "pick up the cup | put the cup over the red cube"),
        (
            "uncover the red cube and put it in the tray",
            "lift the cup that covers the red cube | put the cup down | pick up the red cube | put the red cube in the tray",
        ),
        (
            "swap the red and green cubes",
            "pick up the red cube | put the red cube aside | pick up the green cube | \
             put the green cube where the red cube was | pick up the red cube | put the red cube where the green cube was",
        ),
        ("stack the cubes on the plate", "stack each of the cubes on the one before, with the first on the plate"),
    ];
    check(Some(&bundled("tabletop")), &cases);
    let in_a_drawer =
        "open the top drawer | pick up the butter | move the butter to the top drawer | close the top drawer";
    check(Some(&bundled("robomemarena")), &[("move the butter to the top drawer", in_a_drawer)]);
}

#[test]
fn a_noun_that_is_left_out_is_that_of_its_list_or_else_of_the_last_clause() {
    let list = "touch the cup | touch the rightmost cube | touch the leftmost cube";
    check(Some(&bundled("tabletop")), &[("touch the cup. Touch the rightmost cube, then the leftmost", list)]);
    let steps =
        read(Some(&bundled("kitchen")), "touch the green drawer, then put the can in the leftmost one").unwrap();
    assert!(steps.contains("open the leftmost handle"), "{steps}");
}

#[test]
fn a_drawer_is_left_open_on_request_and_must_be_opened_before_a_thing_is_taken_out() {
    let pack = bundled("robomemarena");
    let left_open = "open the top drawer | pick up the butter | put the butter in the top drawer";
    let taken = "open the top drawer | take the butter out of the top drawer";
    check(
        Some(&pack),
        &[
            ("put the butter in the top drawer and leave it open", left_open),
            ("open the top drawer, then take the butter out of it", taken),
        ],
    );
    assert!(read(Some(&pack), "take the butter out of the top drawer").unwrap_err().contains("open the top drawer"));
}

#[test]
fn except_and_unless_change_the_task() {
    let cases = [
        (
            "put every cube except the blue one in the tray",
            "pick up every cube except the blue cube | put it in the tray",
        ),
        ("touch the red cube unless it is in the tray", "unless the red cube is in the tray: touch the red cube"),
        ("touch the red cube if it's in the tray", "if the red cube is in the tray: touch the red cube"),
        ("put all but the red cube in the tray", "pick up all except the red cube | put it in the tray"),
        (
            "if the red cube is on the plate, touch it, otherwise touch the green one",
            "if the red cube is on the plate: touch the red cube | otherwise: touch the green cube",
        ),
    ];
    check(Some(&bundled("tabletop")), &cases);
}

#[test]
fn a_verb_that_cannot_be_verified_keeps_the_users_words() {
    let cases = [
        ("Wipe the plate", "?Wipe the plate"),
        ("wipe the table, then touch the red cube", "?wipe the table | touch the red cube"),
        ("pick up the red cube and shake it", "pick up the red cube | ?shake it"),
        ("put the cup upside down on the plate", "?put the cup upside down on the plate"),
    ];
    check(Some(&bundled("tabletop")), &cases);
}

#[test]
fn with_no_pack_a_step_is_verified_only_if_it_says_what_the_words_do() {
    check(
        None,
        &[
            ("take the marker out of the mug", "take the marker out of the mug"),
            ("put the peach on top of the shelf", "pick up the peach | put the peach on top of the shelf"),
            ("pour the beans on the plate into the cup", "pick up the plate | pour the plate into the cup"),
            ("pour the beans into the cup", "?pour the beans into the cup"),
            ("move the faucet to the right side of the sink", "?move the faucet to the right side of the sink"),
            ("open the left and right doors", "open each of the left and right doors"),
            ("take the spoon off the other one", "take the spoon off the other one"),
            ("move the chair back", "?move the chair back"),
            ("pick up the lid and close the cooker", "pick up the lid | ?close the cooker"),
            (
                "stack the boxes on the counter",
                "stack each of the boxes on the one before, with the first on the counter",
            ),
            (
                "uncover the pot and put the lid on the stove",
                "lift the cover that covers the pot | put the cover on the stove",
            ),
            (
                "move the toy then the pen to the bowl",
                "pick up the toy | move the toy to the bowl | pick up the pen | move the pen to the bowl",
            ),
        ],
    );
}

#[test]
fn a_word_that_is_not_understood_is_named() {
    check_refusals(&[
        (
            "put the banana on the plate",
            "the pack has no \"banana\"; it has red cube, green cube, blue cube, cup, plate, tray",
        ),
        ("put the purple cube on the plate", "the word \"purple\""),
        ("put the red cube on the plate quickly", "the word \"quickly\""),
        ("put the red cube or the green cube on the plate", "the word \"or\""),
        (
            "put the red cube on the plate 2.5 times",
            "\"2.5\" is not understood; a count is a whole number from 1 to 100",
        ),
        ("put the red cube on the plate -3 times", "\"-3\" is not"),
        ("touch the red cube, and repeat that 0 times", "\"0\" is not"),
        ("put the red cube on", "what is \"there\""),
        (" ?! ", "the instruction is empty"),
        ("I want the red cube on the plate", "the word \"I\""),
    ]);
}

#[test]
fn a_prohibition_is_never_dropped() {
    check_refusals(&[
        ("don’t put the red cube on the plate", "\"don’t\" forbids"),
        ("do not touch the green cube", "\"not\" forbids"),
        ("never lift the cup", "\"never\" forbids"),
        ("put the red cube on the plate but don't touch the green one", "\"don't\" forbids"),
        ("put the red cube on the plate without touching the cup", "\"without\" forbids"),
    ]);
}

#[test]
fn what_could_mean_two_things_asks() {
    check_refusals(&[
        ("put it on the plate", "what is \"it\"?"),
        ("put the red cube next to the green cube, then pick it up", "is \"it\" the red cube, or the green cube?"),
        ("put the red cube left of the plate and the green cube to the right", "of what?"),
        ("put the red and the green cube on the plate and in the tray respectively", "which goes where?"),
        ("put the red cube on the plate, put it back, then do the same with the green one", "which of the steps?"),
        ("put the red cube there", "where is \"there\"?"),
        ("put the second cube on the plate", "counted from where?"),
        ("put the other cube on the plate", "other than which?"),
        ("put the red cube on the green cube and put them in the tray", "what is \"them\"?"),
    ]);
}

#[test]
fn a_task_that_contradicts_itself_or_is_past_a_limit_is_refused() {
    let nested = format!("touch the cube{}", " next to the cube".repeat(6));
    check_refusals(&[
        ("put the red cube on the red cube", "contradicts itself"),
        ("put the red cube on the green cube, then the green cube on the red cube", "would each be on the other"),
        ("put every red cube except the red cubes in the tray", "leaves out all that it names"),
        ("touch the red cube twice three times", "two counts"),
        ("pick up the plate", "is a fixture"),
        ("touch the red cube 100 times, and repeat that 100 times", "more steps than the limit"),
        (&nested, "more than 4 deep"),
        (&"touch the red cube, ".repeat(60), "the limit is 1000"),
    ]);
}

const WORDS: &str = "put pick up take move stack swap cover uncover lift touch pour open close push do undo repeat wipe \
    the the the a another other every all both two 100 second last leftmost same it it them one ones everything \
    red green cube cube cubes cup cups plate tray table contents back down on on in to of from off out with next under left \
    where was were that which is hiding touched picked what i showed reverse order twice times again and and then , . ? \
    before after if unless until otherwise except but not no don't instead there empty how many has é 😀 \u{0} '";
const PHRASES: [&str; 16] = [
    "put the red cube on the plate",
    "pick up every cube",
    "put them back",
    "the other one",
    "swap the cups",
    "and then",
    "the cup hiding the red cube",
    "until the plate is empty",
    "if there is a cube in the tray",
    "the cube that was touched",
    "no ,",
    "where it was",
    "stack the red and green cubes",
    "how many times has it",
    "do what I showed",
    "repeat that twice",
];

#[test]
fn no_words_panic_as_an_instruction_a_correction_or_a_question() {
    let (pack, words) = (bundled("tabletop"), WORDS.split(' ').collect::<Vec<_>>());
    let running = pack.task("put the red cube on the plate").unwrap();
    let rounds = std::env::var("GAMMA_FUZZ_ROUNDS").map_or(20_000, |it| it.parse().unwrap());
    let mut understood = 0;
    for seed in 0..rounds {
        let mut rng = Rng::with_seed(seed);
        let mut said: Vec<&str> = (0..rng.usize(1..4)).flat_map(|_| rng.choice(PHRASES).unwrap().split(' ')).collect();
        for _ in 0..rng.usize(0..4) {
            let at = rng.usize(..=said.len());
            said.splice(at..said.len().min(at + rng.usize(0..3)), rng.choice(&words).copied());
        }
        let said = said.join(" ");
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            drop(read_back(None, &said));
            drop(hear(&pack, &running, &Bank::default(), &said, None));
            pack.task(&said).map(|task| outline(&pack, &task)).is_ok()
        }));
        understood += u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed}: {said}")));
    }
    assert!(understood > rounds / 50, "only {understood} were understood, so little was tried");
}

#[test]
fn what_fuzzing_has_found_is_refused_or_read() {
    let borrowed_phrases = "put the red cube on the plate where it was and then showed";
    check_refusals(&[(borrowed_phrases, "no \"showed\"")]);
    assert!(read(None, borrowed_phrases).is_ok());
    check_refusals(&[("put every cube on the other cube", "are each told by the other")]);
}

#[test]
fn the_longest_instructions_are_read_without_a_search_that_explodes() {
    let pack = bundled("tabletop");
    for (start, again) in [
        ("put the cube", " on the cube"),
        ("put the cube", " that is on the cube"),
        ("lift the cup", " hiding the cup"),
        ("lift the cup", " that the cup"),
        ("lift the cup", " the cup"),
        ("lift the cup", " with the cup"),
        ("put the cube", " where the cube"),
        ("touch the cube", " and the cube"),
        ("touch the cube", " before the cube"),
        ("wipe the cube", " if the cube"),
        ("", "put and "),
    ] {
        let instruction = format!("{start}{} zzz ly", again.repeat(950 / again.len()));
        assert!(
            read(Some(&pack), &instruction).is_ok_and(|it| it.starts_with('?')) == (start == "wipe the cube"),
            "{again}"
        );
        drop(read(None, &instruction));
    }
}
