//! The operator's labels for an episode.

const MAX_TAGS: usize = 32;
const MAX_TAG_CHARS: usize = 100;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tags {
    pub episode: String,
    /// In order, and each once.
    pub tags: Vec<String>,
}

impl Tags {
    /// Spaces round a tag do not count.
    pub fn new(episode: &str, typed: &[String]) -> Result<Self, String> {
        let mut tags: Vec<String> = typed.iter().map(|tag| tag.trim().into()).collect();
        tags.sort();
        tags.dedup();
        if tags.len() > MAX_TAGS {
            return Err(format!("a run takes at most {MAX_TAGS} tags"));
        }
        let is_unfit =
            |tag: &String| !(1..=MAX_TAG_CHARS).contains(&tag.chars().count()) || tag.contains(char::is_control);
        if tags.iter().any(is_unfit) {
            return Err(format!("a tag is one line of 1 to {MAX_TAG_CHARS} characters"));
        }
        Ok(Self { episode: episode.into(), tags })
    }
}
