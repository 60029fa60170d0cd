//! Reading a model's lines back into events and steps. The same patterns constrain its decoding.

use std::sync::Arc;

use gamma_bank::{event::Event, step::Step};
use gamma_tasks::{
    pack::Pack,
    patterns::{POINT, any_of, point, whole},
};
use gamma_world::{geometry::Pixel, object::Object};
use regex::Regex;

/// The writer's answer when it has nothing to write.
pub const NOTHING: &str = "NONE";

#[derive(Clone, Copy)]
enum Form {
    InitialScene,
    ExecutionBegins,
    Completed,
    Demonstrated,
    Covered,
    Moved,
    Appeared,
    Vanished,
}

pub struct Reader {
    pack: Arc<Pack>,
    /// Each line of [`Pack::line`], with its pattern.
    lines: Vec<(Form, String, Regex)>,
    /// Each sentence by name, with its pattern.
    sentences: Vec<(String, String, Regex)>,
    class_or_point: Regex,
    loose_point: Regex,
}

impl Reader {
    pub fn new(pack: &Arc<Pack>) -> Result<Self, regex::Error> {
        let mut sentences = vec![];
        for (name, sentence) in pack.spec().sentences_for_models() {
            let pattern = pack.pattern(sentence);
            sentences.push((name.clone(), pattern.clone(), whole(&pattern)?));
        }
        // The longest first, so that "red cube" is not found as "red".
        let mut classes: Vec<&String> = pack.spec().classes.keys().collect();
        classes.sort_by_key(|class| std::cmp::Reverse(class.len()));
        let class = format!("(?:{})", any_of(classes));
        let object = format!("{class} at {POINT}");
        let scene = format!("(nothing|{object}(?:, {object})*)");
        let step = format!("({})", sentences.iter().map(|(_, pattern, _)| &**pattern).collect::<Vec<_>>().join("|"));
        let lines = [
            (Form::InitialScene, format!("initial scene: {scene}")),
            (Form::ExecutionBegins, format!("execution phase begins — scene: {scene}")),
            (Form::Completed, format!("completed: {step}")),
            (Form::Demonstrated, format!("demo showed: {step}")),
            (Form::Covered, format!("observed: the ({object}) was placed over the ({class})")),
            (
                Form::Moved,
                format!("observed: the ({class})((?: hiding the {class})*) moved from ({POINT}) to ({POINT})"),
            ),
            (Form::Appeared, format!("observed: a ({class}) appeared at ({POINT})")),
            (Form::Vanished, format!("observed: the ({object}) is gone")),
        ];
        let lines = lines.into_iter().map(|(form, pattern)| Ok((form, pattern.clone(), whole(&pattern)?)));
        Ok(Self {
            pack: Arc::clone(pack),
            lines: lines.collect::<Result<_, _>>()?,
            sentences,
            class_or_point: Regex::new(&format!(r"(?i)(?:^| hiding the |, )({class})(?: at ({POINT}))?"))?,
            loose_point: Regex::new("< ?(-?[0-9]+) ?, ?(-?[0-9]+) ?>")?,
        })
    }

    /// Every answer that a writer can give.
    pub fn writers_pattern(&self) -> String {
        let line = self.events_pattern();
        format!("{NOTHING}|(?:{line})(?:\n(?:{line}))*")
    }

    pub fn events_pattern(&self) -> String {
        self.lines.iter().map(|(_, pattern, _)| &**pattern).collect::<Vec<_>>().join("|")
    }

    /// Matches the words of any subgoal, with no points and no punctuation.
    pub fn subgoals_words(&self) -> Result<Regex, regex::Error> {
        let point = format!("({POINT})");
        let words = self.reasoners_pattern().replace(&format!(" at {point}"), " ").replace(&point, " ");
        whole(&Regex::new(r"(?:\\.|[^\w|()])+")?.replace_all(&words, " ?"))
    }

    /// Every answer that a reasoner can give.
    pub fn reasoners_pattern(&self) -> String {
        let steps = self.sentences.iter().map(|(_, pattern, _)| pattern.clone());
        steps.chain([any_of([&self.pack.spec().finished])]).collect::<Vec<_>>().join("|")
    }

    /// `known` supplies what a sentence leaves unsaid of an object.
    pub fn event(&self, line: &str, known: &[Object]) -> Option<Event> {
        self.spellings(line).iter().find_map(|line| {
            self.lines.iter().find_map(|(form, _, regex)| self.event_of(*form, &groups(regex, line)?, known))
        })
    }

    pub fn step(&self, text: &str, known: &[Object]) -> Option<Step> {
        self.spellings(text).iter().find_map(|text| {
            self.sentences.iter().find_map(|(name, _, regex)| self.pack.step(name, &groups(regex, text)?, known))
        })
    }

    pub fn says(&self, text: &str, words: &str) -> bool {
        self.spellings(text).iter().any(|text| text.to_lowercase() == words.to_lowercase())
    }

    /// As it came, and with its spacing and its full stop tidied.
    fn spellings(&self, text: &str) -> [String; 2] {
        let spaced = text.split_whitespace().collect::<Vec<_>>().join(" ");
        [text.trim().into(), self.loose_point.replace_all(spaced.trim_end_matches('.'), "<$1, $2>").into()]
    }

    fn event_of(&self, form: Form, groups: &[&str], known: &[Object]) -> Option<Event> {
        let at = |group: usize| point(groups[group]);
        let objects = |group: usize, place| self.objects(groups[group], place);
        let object = |group, place| objects(group, place).pop();
        let scene = || if groups[0].eq_ignore_ascii_case("nothing") { vec![] } else { objects(0, None) };
        Some(match form {
            Form::InitialScene => Event::InitialScene(scene()),
            Form::ExecutionBegins => Event::ExecutionBegins(scene()),
            Form::Completed => Event::Completed { step: self.step(groups[0], known)?, plan_step: None },
            Form::Demonstrated => Event::Demonstrated(self.step(groups[0], known)?),
            Form::Covered => {
                let cover = object(0, None)?;
                Event::Covered { hidden: object(1, Some(cover.point))?, cover }
            }
            Form::Moved => Event::Moved { object: object(0, at(3))?, origin: at(2)?, hiding: objects(1, at(3)) },
            Form::Appeared => Event::Appeared(object(0, at(1))?),
            Form::Vanished => Event::Vanished(object(0, None)?),
        })
    }

    /// Each class in `text`, at the point that follows it or else at `place`.
    fn objects(&self, text: &str, place: Option<Pixel>) -> Vec<Object> {
        let found = self.class_or_point.captures_iter(text).filter_map(|found| {
            let class = self.pack.spec().classes.keys().find(|class| self.says(&found[1], class))?.clone();
            Some(Object {
                track: Object::UNBOUND,
                class,
                point: found.get(2).and_then(|it| point(it.as_str())).or(place)?,
            })
        });
        found.collect()
    }
}

fn groups<'t>(regex: &Regex, text: &'t str) -> Option<Vec<&'t str>> {
    Some(regex.captures(text)?.iter().skip(1).map(|group| group.map_or("", |group| group.as_str())).collect())
}
