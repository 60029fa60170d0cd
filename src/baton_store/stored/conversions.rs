//! Between the logic's types and the newest format's.
//!
//! A field that is added to the logic is a compile error in one `load` here, where it gets its value for old memories.

use gamma_baton::{
    contract::{Constraint, Entry},
    lesson::{Attempt, Failure, Lesson, Rival},
    plain_kind,
    posture::{Attitude, Direction, Posture},
    skill::{Move, Readiness, Skill},
};

use super::current as stored;

pub trait Stored {
    type Logic;

    fn store(logic: &Self::Logic) -> Self;

    /// A subtask's kind may have been typed by hand, so loading makes it plain.
    fn load(self) -> Self::Logic;
}

impl<T: Stored> Stored for Option<T> {
    type Logic = Option<T::Logic>;

    fn store(logic: &Self::Logic) -> Self {
        logic.as_ref().map(T::store)
    }

    fn load(self) -> Self::Logic {
        self.map(T::load)
    }
}

impl<T: Stored> Stored for Vec<T> {
    type Logic = Vec<T::Logic>;

    fn store(logic: &Self::Logic) -> Self {
        logic.iter().map(T::store).collect()
    }

    fn load(self) -> Self::Logic {
        self.into_iter().map(T::load).collect()
    }
}

impl Stored for stored::Attempt {
    type Logic = Attempt;

    fn store(attempt: &Attempt) -> Self {
        Self {
            episode: attempt.episode.clone(),
            stage: attempt.stage.clone(),
            done: attempt.done.clone(),
            failure: attempt.failure.clone(),
            lessons: Stored::store(&attempt.lessons),
        }
    }

    fn load(self) -> Attempt {
        let Self { episode, stage, done, failure, lessons } = self;
        Attempt { episode, stage, done, failure, lessons: lessons.load() }
    }
}

impl Stored for stored::Lesson {
    type Logic = Lesson;

    fn store(lesson: &Lesson) -> Self {
        match lesson {
            Lesson::Rival(rival) => Self::Rival(Stored::store(rival)),
            Lesson::Failure(failure) => Self::Failure(Stored::store(failure)),
            Lesson::Retired { subtask, skill } => {
                Self::Retired { subtask: subtask.clone(), skill: Stored::store(skill) }
            }
            Lesson::Entry { from, to, entry } => {
                Self::Entry { from: from.clone(), to: to.clone(), entry: Stored::store(entry) }
            }
            Lesson::Constraint { from, to, constraint } => {
                Self::Constraint { from: from.clone(), to: to.clone(), constraint: Stored::store(constraint) }
            }
        }
    }

    fn load(self) -> Lesson {
        match self {
            Self::Rival(rival) => Lesson::Rival(rival.load()),
            Self::Failure(failure) => Lesson::Failure(failure.load()),
            Self::Retired { subtask, skill } => Lesson::Retired { subtask: plain_kind(&subtask), skill: skill.load() },
            Self::Entry { from, to, entry } => {
                Lesson::Entry { from: plain_kind(&from), to: plain_kind(&to), entry: entry.load() }
            }
            Self::Constraint { from, to, constraint } => {
                Lesson::Constraint { from: plain_kind(&from), to: plain_kind(&to), constraint: constraint.load() }
            }
        }
    }
}

impl Stored for stored::Rival {
    type Logic = Rival;

    fn store(rival: &Rival) -> Self {
        Self {
            subtask: rival.subtask.clone(),
            skill: Stored::store(&rival.skill),
            began: Stored::store(&rival.began),
            ended: Stored::store(&rival.ended),
        }
    }

    fn load(self) -> Rival {
        let Self { subtask, skill, began, ended } = self;
        Rival { subtask: plain_kind(&subtask), skill: skill.load(), began: began.load(), ended: ended.load() }
    }
}

impl Stored for stored::Failure {
    type Logic = Failure;

    fn store(failure: &Failure) -> Self {
        Self {
            subtask: failure.subtask.clone(),
            skill: Stored::store(&failure.skill),
            grasp: Stored::store(&failure.grasp),
            what: failure.what.clone(),
        }
    }

    fn load(self) -> Failure {
        let Self { subtask, skill, grasp, what } = self;
        Failure { subtask: plain_kind(&subtask), skill: skill.load(), grasp: grasp.load(), what }
    }
}

impl Stored for stored::Skill {
    type Logic = Skill;

    fn store(skill: &Skill) -> Self {
        Self {
            staging: Stored::store(&skill.staging),
            ready: Stored::store(&skill.ready),
            after: Stored::store(&skill.after),
        }
    }

    fn load(self) -> Skill {
        Skill { staging: self.staging.load(), ready: self.ready.load(), after: self.after.load() }
    }
}

impl Stored for stored::Move {
    type Logic = Move;

    fn store(motion: &Move) -> Self {
        match motion.clone() {
            Move::Open => Self::Open,
            Move::Close => Self::Close,
            Move::Clear { slot, by } => Self::Clear { slot, by },
            Move::Orient(attitude) => Self::Orient(Stored::store(&attitude)),
            Move::To { slot, offset, back } => Self::To { slot, offset, back },
            Move::Withdraw(metres) => Self::Withdraw(metres),
        }
    }

    fn load(self) -> Move {
        match self {
            Self::Open => Move::Open,
            Self::Close => Move::Close,
            Self::Clear { slot, by } => Move::Clear { slot, by },
            Self::Orient(attitude) => Move::Orient(attitude.load()),
            Self::To { slot, offset, back } => Move::To { slot, offset, back },
            Self::Withdraw(metres) => Move::Withdraw(metres),
        }
    }
}

impl Stored for stored::Readiness {
    type Logic = Readiness;

    fn store(ready: &Readiness) -> Self {
        Self { slot: ready.slot.clone(), within: ready.within, says: ready.says.clone() }
    }

    fn load(self) -> Readiness {
        Readiness { slot: self.slot, within: self.within, says: self.says }
    }
}

impl Stored for stored::Entry {
    type Logic = Entry;

    fn store(entry: &Entry) -> Self {
        Self { attitude: Stored::store(&entry.attitude), height: entry.height, width: entry.width }
    }

    fn load(self) -> Entry {
        Entry { attitude: self.attitude.load(), height: self.height, width: self.width }
    }
}

impl Stored for stored::Constraint {
    type Logic = Constraint;

    fn store(constraint: &Constraint) -> Self {
        match constraint {
            Constraint::Avoid(direction) => Self::Avoid(Stored::store(direction)),
            Constraint::Need(direction) => Self::Need(Stored::store(direction)),
        }
    }

    fn load(self) -> Constraint {
        match self {
            Self::Avoid(direction) => Constraint::Avoid(direction.load()),
            Self::Need(direction) => Constraint::Need(direction.load()),
        }
    }
}

impl Stored for stored::Posture {
    type Logic = Posture;

    fn store(posture: &Posture) -> Self {
        Self { attitude: Stored::store(&posture.attitude), height: posture.height, width: posture.width }
    }

    fn load(self) -> Posture {
        Posture { attitude: self.attitude.load(), height: self.height, width: self.width }
    }
}

impl Stored for stored::Attitude {
    type Logic = Attitude;

    fn store(attitude: &Attitude) -> Self {
        Self { pointing: Stored::store(&attitude.pointing), facing: Stored::store(&attitude.facing) }
    }

    fn load(self) -> Attitude {
        Attitude { pointing: self.pointing.load(), facing: self.facing.load() }
    }
}

impl Stored for stored::Direction {
    type Logic = Direction;

    fn store(direction: &Direction) -> Self {
        match direction {
            Direction::Down => Self::Down,
            Direction::Left => Self::Left,
            Direction::Right => Self::Right,
            Direction::Forward => Self::Forward,
            Direction::Back => Self::Back,
            Direction::Up => Self::Up,
        }
    }

    fn load(self) -> Direction {
        match self {
            Self::Down => Direction::Down,
            Self::Left => Direction::Left,
            Self::Right => Direction::Right,
            Self::Forward => Direction::Forward,
            Self::Back => Direction::Back,
            Self::Up => Direction::Up,
        }
    }
}
