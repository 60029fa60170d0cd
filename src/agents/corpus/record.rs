//! One question and its answer, in the chat format that TRL and ms-swift read.

use serde::{Deserialize, Serialize};

use crate::{Part, Question};

#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    messages: Vec<Message>,
    /// As `data:` URLs, so that an episode is one file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    images: Vec<String>,
    /// The tick's `seq`.
    #[serde(default)]
    tick: u32,
}

#[derive(Debug, Serialize, Deserialize)]
struct Message {
    role: String,
    content: Content,
}

/// ms-swift takes a system prompt only as text, and TRL places a picture only by a list.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Items(Vec<Item>),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Item {
    Text { text: String },
    Image,
}

impl Message {
    fn text(&self) -> String {
        match &self.content {
            Content::Text(text) => text.clone(),
            Content::Items(items) => {
                items.iter().filter_map(|it| if let Item::Text { text } = it { Some(&**text) } else { None }).collect()
            }
        }
    }
}

impl Record {
    pub fn new(question: Question, answer: String, tick: u32) -> Self {
        let (mut user, mut images) = (vec![], vec![]);
        for part in question.user {
            user.push(match part {
                Part::Text(text) => Item::Text { text },
                Part::Frame(png) => {
                    images.push(gamma_chat::png_url(&png));
                    Item::Image
                }
            });
        }
        let system = (!question.system.is_empty()).then_some(("system", Content::Text(question.system)));
        let turns = system.into_iter().chain([("user", Content::Items(user)), ("assistant", Content::Text(answer))]);
        Self { messages: turns.map(|(role, content)| Message { role: role.into(), content }).collect(), images, tick }
    }

    /// The texts of the prompt and of the answer. `None` if it does not end in an answer.
    pub fn texts(&self) -> Option<(String, String)> {
        let (answer, prompt) = self.messages.split_last()?;
        (answer.role == "assistant").then(|| (prompt.iter().map(Message::text).collect(), answer.text()))
    }
}
