//! Hints at a misspelt name.

/// The end of a message about an unknown name: the likely one, or all that there are.
pub fn suggestion<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let distance = |name: &&&str| strsim::damerau_levenshtein(unknown, name);
    match known.iter().min_by_key(distance).filter(|name| distance(name) <= 2) {
        Some(likely) => format!("did you mean `{likely}`?"),
        None if known.is_empty() => "there are none".into(),
        None => format!("use one of `{}`", known.join("`, `")),
    }
}
