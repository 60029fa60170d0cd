//! The keys that a server takes. No route says which those are, so they are learnt from its refusals.

use std::fmt;

/// From the least thinking to the most. Models differ in which of them they take.
const EFFORTS: [&str; 3] = ["none", "minimal", "low"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dialect {
    pub has_schema: bool,
    /// `chat_template_kwargs`, which switches thinking off in llama.cpp and vLLM. OpenAI refuses a key that it does not know.
    pub has_template_keys: bool,
    /// `reasoning_effort`, which does so in Ollama, and at OpenAI and Google.
    pub effort: Option<&'static str>,
    /// OpenAI's reasoning models refuse one.
    pub has_temperature: bool,
    /// Those also refuse `max_tokens`, and Ollama knows no `max_completion_tokens`.
    pub limit_key: &'static str,
}

impl Dialect {
    pub const BEST: Self = Self {
        has_schema: true,
        has_template_keys: true,
        effort: Some(EFFORTS[0]),
        has_temperature: true,
        limit_key: "max_tokens",
    };

    /// Itself without the first key that a refusal names, if it names one.
    pub fn after(self, refusal: &str) -> Option<Self> {
        let next_effort = EFFORTS.into_iter().skip_while(|effort| Some(*effort) != self.effort).nth(1);
        let concessions = [
            ("response_format", Self { has_schema: false, ..self }),
            ("chat_template_kwargs", Self { has_template_keys: false, ..self }),
            ("reasoning_effort", Self { effort: next_effort, ..self }),
            ("temperature", Self { has_temperature: false, ..self }),
            ("max_tokens", Self { limit_key: "max_completion_tokens", ..self }),
        ];
        let named = concessions.into_iter().filter(|(_, other)| *other != self);
        named.filter_map(|(key, other)| Some((refusal.find(key)?, other))).min_by_key(|(at, _)| *at).map(|(_, it)| it)
    }

    /// For a server whose refusals name nothing. Each gives up as little as is likely to help.
    pub fn guesses() -> impl Iterator<Item = Self> {
        let plain = Self { has_template_keys: false, effort: None, ..Self::BEST };
        [
            Self { has_template_keys: false, ..Self::BEST },
            Self { has_schema: false, ..Self::BEST },
            Self { effort: None, ..Self::BEST },
            plain,
            Self { has_schema: false, ..plain },
            Self { has_temperature: false, limit_key: "max_completion_tokens", ..plain },
            Self { has_temperature: false, limit_key: "max_completion_tokens", has_schema: false, ..plain },
        ]
        .into_iter()
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "with `{}` and a `reasoning_effort` of {}", self.limit_key, self.effort.unwrap_or("its own"))?;
        let keys = [
            ("response_format", self.has_schema),
            ("chat_template_kwargs", self.has_template_keys),
            ("temperature", self.has_temperature),
        ];
        keys.iter().filter(|(_, is_sent)| !is_sent).try_for_each(|(key, _)| write!(f, ", and no `{key}`"))
    }
}
