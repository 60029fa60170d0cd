//! What a server's reply says of the answer, and of how it came to end.

use serde_json::Value;

#[derive(Debug)]
pub struct Completion {
    /// Without a reasoning model's thoughts.
    pub text: String,
    /// Whether it ran into the limit on tokens or into the context's end.
    pub is_cut: bool,
    pub(crate) has_thoughts: bool,
    /// As the server has counted them, if it has.
    pub(crate) prompt_tokens: Option<u64>,
}

impl Completion {
    /// `None` if the reply is no chat completion.
    pub(crate) fn read(reply: &str) -> Option<Self> {
        let reply: Value = serde_json::from_str(reply).ok()?;
        let (choice, usage) = (&reply["choices"][0], &reply["usage"]);
        let message = choice.get("message")?;
        let content = message["content"].as_str().unwrap_or_default();
        // A chat template may open the thoughts itself, and the token limit may cut them short.
        let text = content.rsplit("</think>").next()?.split("<think>").next()?;

        let count = |key: &str| usage[key].as_u64().unwrap_or(0);
        let is_said = |key: &str| message[key].as_str().is_some_and(|it| !it.trim().is_empty());
        let shows_thoughts = text != content || is_said("reasoning_content") || is_said("reasoning");
        // OpenAI counts thoughts apart, and Google only in the total.
        let counts_thoughts = usage["completion_tokens_details"]["reasoning_tokens"].as_u64() > Some(0)
            || count("total_tokens") > count("prompt_tokens").saturating_add(count("completion_tokens"));
        Some(Self {
            text: text.trim().replace('\0', ""),
            is_cut: choice["finish_reason"] == "length",
            has_thoughts: shows_thoughts || counts_thoughts,
            prompt_tokens: usage["prompt_tokens"].as_u64().filter(|count| *count > 0),
        })
    }
}
