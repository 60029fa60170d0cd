//! What the doctor has checked, and what it has found there.

use std::fmt;

#[derive(PartialEq)]
enum Mark {
    Ok,
    /// A fault that stops nothing in this set-up.
    Note,
    Fail,
}

pub struct Finding {
    mark: Mark,
    subject: String,
    text: String,
}

impl Finding {
    /// The error says what is wrong, and what to do about it.
    pub fn new(subject: impl fmt::Display, found: Result<String, String>) -> Self {
        let (mark, text) = found.map_or_else(|why| (Mark::Fail, why), |what| (Mark::Ok, what));
        Self { mark, subject: subject.to_string(), text }
    }

    /// Makes a fault a note.
    pub fn tolerated(self) -> Self {
        if self.is_failure() { Self { mark: Mark::Note, ..self } } else { self }
    }

    pub fn is_failure(&self) -> bool {
        self.mark == Mark::Fail
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = match self.mark {
            Mark::Ok => "ok",
            Mark::Note => "note",
            Mark::Fail => "FAIL",
        };
        write!(f, "{mark:<5} {}: {}", self.subject, self.text.replace('\n', "\n      "))
    }
}
