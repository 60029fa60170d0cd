//! Markdown's code fences, in which chat models like to put an answer.

/// What stands in the first fence, even one that is never closed. With no fence, it is the whole text.
pub fn unfenced(answer: &str) -> &str {
    let Some(fenced) = answer.split("```").nth(1) else { return answer.trim() };
    // A fence may open with the name of a language.
    match fenced.split_once('\n') {
        Some((opening, code)) if opening.trim().chars().all(char::is_alphanumeric) => code.trim(),
        _ => fenced.trim(),
    }
}
