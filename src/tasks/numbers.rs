//! Numbers in English.

use crate::spec::SlotType;

/// The largest count that an instruction may ask for.
pub const MAX_COUNT: u32 = 100;

const CARDINALS: [&str; 20] = [
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
];
const ORDINALS: [&str; 20] = [
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "eighth",
    "ninth",
    "tenth",
    "eleventh",
    "twelfth",
    "thirteenth",
    "fourteenth",
    "fifteenth",
    "sixteenth",
    "seventeenth",
    "eighteenth",
    "nineteenth",
    "twentieth",
];
const ADVERBS: [&str; 3] = ["once", "twice", "thrice"];

fn word(words: &[&str], number: u32) -> Option<String> {
    words.get((number as usize).checked_sub(1)?).map(|word| (*word).into())
}

pub fn cardinal(number: u32) -> String {
    word(&CARDINALS, number).unwrap_or_else(|| number.to_string())
}

pub fn ordinal(number: u32) -> String {
    word(&ORDINALS, number).unwrap_or_else(|| ordinal_in_digits(number))
}

pub fn times(number: u32) -> String {
    if number == 1 { "once".into() } else { format!("{} times", cardinal(number)) }
}

fn ordinal_in_digits(number: u32) -> String {
    let suffix = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}

pub fn cardinal_spellings(number: u32) -> Vec<String> {
    vec![cardinal(number), number.to_string()]
}

pub fn ordinal_spellings(number: u32) -> Vec<String> {
    vec![ordinal(number), ordinal_in_digits(number)]
}

pub fn times_spellings(number: u32) -> Vec<String> {
    let counted = cardinal_spellings(number).into_iter().flat_map(|n| [format!("{n} times"), format!("{n} time")]);
    counted.chain(word(&ADVERBS, number)).collect()
}

/// A number as a slot of this type has it.
pub fn spelt_for(kind: &SlotType, number: u32) -> String {
    match kind {
        SlotType::Times => times(number),
        SlotType::Ordinal => ordinal(number),
        _ => cardinal(number),
    }
}

/// "two" or "2", up to [`MAX_COUNT`].
pub fn read_cardinal(word: &str) -> Option<u32> {
    let in_words = (1..).zip(CARDINALS).find(|(_, spelt)| *spelt == word).map(|(number, _)| number);
    in_words.or(word.parse().ok()).filter(|number| (1..=MAX_COUNT).contains(number))
}

/// "second" or "2nd".
pub fn read_ordinal(word: &str) -> Option<u32> {
    let in_words = (1..).zip(ORDINALS).find(|(_, spelt)| *spelt == word).map(|(number, _)| number);
    let digits = word.trim_end_matches(char::is_alphabetic);
    in_words.or(read_cardinal(digits).filter(|number| ordinal_in_digits(*number) == word))
}
