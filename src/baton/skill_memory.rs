//! The graph of subtasks and boundaries, as the stored attempts add up to it.

use std::fmt;

use indexmap::IndexMap;

use crate::{
    contract::{Constraint, Entry},
    lesson::{Attempt, Failure, Lesson, Rival},
};

#[derive(Clone, Debug, Default)]
pub struct SkillMemory {
    /// Oldest first. They are numbered from 1.
    pub attempts: Vec<Attempt>,
}

impl SkillMemory {
    /// Every lesson, with its attempt's number.
    pub fn lessons(&self) -> impl Iterator<Item = (usize, &Lesson)> {
        (1..).zip(&self.attempts).flat_map(|(number, it)| it.lessons.iter().map(move |lesson| (number, lesson)))
    }

    /// A subtask's rivals that have not been retired, oldest first.
    pub fn rivals(&self, of: &str) -> Vec<&Rival> {
        self.lessons().fold(vec![], |mut rivals, (_, lesson)| {
            match lesson {
                Lesson::Rival(rival) if rival.subtask == of => rivals.push(rival),
                Lesson::Retired { subtask, skill } if subtask == of => rivals.retain(|it| it.skill != *skill),
                _ => {}
            }
            rivals
        })
    }

    pub fn failures(&self, of: &str) -> Vec<&Failure> {
        let failures = self.lessons().filter_map(|(_, it)| if let Lesson::Failure(it) = it { Some(it) } else { None });
        failures.filter(|failure| failure.subtask == of).collect()
    }

    pub fn entry(&self, earlier: &str, later: &str) -> Entry {
        self.lessons().fold(Entry::default(), |all, (_, lesson)| match lesson {
            Lesson::Entry { from, to, entry } if from == earlier && to == later => all.and(*entry),
            _ => all,
        })
    }

    /// A form that was needed, and has since failed, is needed no more.
    pub fn constraints(&self, earlier: &str, later: &str) -> Vec<Constraint> {
        self.lessons().fold(vec![], |mut all, (_, lesson)| {
            if let Lesson::Constraint { from, to, constraint } = lesson
                && from == earlier
                && to == later
            {
                all.retain(|it| !matches!(it, Constraint::Need(form) if !constraint.allows(Some(*form))));
                all.push(*constraint);
            }
            all
        })
    }

    pub fn has_crossed(&self, earlier: &str, later: &str) -> bool {
        self.attempts.iter().flat_map(|it| it.done.windows(2)).any(|pair| pair[0] == earlier && pair[1] == later)
    }

    /// The lessons of each node, and of each edge.
    pub fn by_subject(&self) -> IndexMap<Vec<&String>, Vec<(usize, &Lesson)>> {
        let mut subjects = IndexMap::<_, Vec<_>>::new();
        self.lessons().for_each(|it| subjects.entry(it.1.subtasks()).or_default().push(it));
        subjects.sort_by_key(|subject, _| subject.len());
        subjects
    }

    /// The later subtasks before which a rival may not be used.
    fn ruling_out(&self, rival: &Rival) -> Vec<&String> {
        let rules_out =
            |later: &String| self.constraints(&rival.subtask, later).iter().any(|it| !it.allows(rival.form()));
        let edges = self.by_subject().into_keys().filter(|it| it.len() == 2 && *it[0] == rival.subtask);
        edges.map(|edge| edge[1]).filter(|later| rules_out(later)).collect()
    }
}

impl fmt::Display for SkillMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (subject, lessons) in self.by_subject() {
            writeln!(f, "{}", subject.iter().map(|it| it.as_str()).collect::<Vec<_>>().join("  ->  "))?;
            for (number, lesson) in lessons {
                write!(f, "  {lesson}")?;
                if let Lesson::Rival(rival) = lesson {
                    self.ruling_out(rival).iter().try_for_each(|later| write!(f, " Ruled out before \"{later}\"."))?;
                }
                let Attempt { episode, stage, .. } = &self.attempts[number - 1];
                writeln!(f, " [attempt {number}: {}]", if episode.is_empty() { stage } else { episode })?;
            }
        }
        Ok(())
    }
}
