//! What a pack made of a bag: which classes were seen, and what each step's evidence said over time.

use std::fmt;

use gamma_bank::event::Event;
use gamma_evidence::Evidence;
use gamma_harness::{decision::Decision, tick::TickRecord, verdict::Subject};
use gamma_tasks::pack::Pack;
use gamma_world::{stamp::Stamp, window::Window};

/// Of one predicate's changing reasons, the latest are shown.
const FINDINGS_SHOWN: usize = 4;

#[derive(Default)]
struct Sightings {
    class: String,
    frames: u32,
    most_at_once: usize,
    tracks: usize,
    /// How many the last frame showed in the work area.
    last_inside: usize,
    was_ever_inside: bool,
    /// When two frames in a row first showed more there than the class's count, and how many.
    surplus: Option<(f64, usize)>,
}

struct StepTrace {
    plan_step: u32,
    text: String,
    began: f64,
    completed: Option<f64>,
    /// For each predicate, every change of what it found, with its time.
    findings: Vec<Vec<(f64, Evidence)>>,
}

pub struct Trace<'a> {
    pack: &'a Pack,
    origin: Option<Stamp>,
    frames: u32,
    sightings: Vec<Sightings>,
    /// Each demonstrated line: its time, its sentence, its text.
    demonstrated: Vec<(f64, String, String)>,
    has_demonstration: bool,
    steps: Vec<StepTrace>,
    last: Decision,
}

impl<'a> Trace<'a> {
    pub fn new(pack: &'a Pack) -> Self {
        let unseen = |class: &String| Sightings { class: class.clone(), ..Sightings::default() };
        let sightings = pack.spec().classes.keys().map(unseen).collect();
        Self {
            pack,
            origin: None,
            frames: 0,
            sightings,
            demonstrated: vec![],
            has_demonstration: false,
            steps: vec![],
            last: Decision::default(),
        }
    }

    pub fn has_passed(&self) -> bool {
        self.is_completed() && self.sightings.iter().all(|class| class.surplus.is_none())
    }

    fn is_completed(&self) -> bool {
        self.last.is_finished()
    }

    pub fn add(&mut self, window: &Window, record: &TickRecord) {
        let origin = *self.origin.get_or_insert(window.tick.end);
        let time = window.tick.end.seconds_since(origin);
        self.count_sightings(window, origin);
        self.has_demonstration |= window.tick.ends_a_demonstration();
        for entry in &record.verdicts.admitted {
            match (&entry.event, self.steps.last_mut()) {
                (Event::Demonstrated(step), _) => {
                    self.demonstrated.push((
                        entry.happened.seconds_since(origin),
                        step.sentence.clone(),
                        entry.text.clone(),
                    ));
                }
                (Event::Completed { .. }, Some(step)) => {
                    let verdict = record.verdicts.verdicts.iter().rfind(|it| it.subject == Subject::Progress);
                    step.note(time, verdict.map_or(&[], |verdict| &verdict.evidence));
                    step.completed = Some(time);
                }
                _ => {}
            }
        }
        if let Some(attempt) = record.decision.state.attempt.as_ref().filter(|attempt| attempt.subgoal.step.is_some()) {
            let (plan_step, text) = (attempt.subgoal.plan_step, attempt.subgoal.text.clone());
            if self.steps.last().is_none_or(|step| step.plan_step != plan_step) {
                self.steps.push(StepTrace { plan_step, text, began: time, completed: None, findings: vec![] });
            }
            self.steps.last_mut().into_iter().for_each(|step| step.note(time, &attempt.evidence));
        }
        self.last = record.decision.clone();
    }

    fn count_sightings(&mut self, window: &Window, origin: Stamp) {
        for view in window.views.iter().skip(usize::from(window.tick.number > 0)) {
            self.frames += 1;
            for class in &mut self.sightings {
                let found = view.detections.iter().filter(|found| found.class == class.class);
                let inside = found.clone().filter(|found| self.pack.classes().is_in_work_area(found.centre())).count();
                let lasting = inside.min(class.last_inside);
                if self.pack.spec().classes[&class.class].count.is_some_and(|count| lasting > count) {
                    class.surplus.get_or_insert((view.stamp.seconds_since(origin), lasting));
                }
                class.last_inside = inside;
                class.was_ever_inside |= inside > 0;
                let count = found.count();
                class.frames += u32::from(count > 0);
                class.most_at_once = class.most_at_once.max(count);
                class.tracks = window.tracks.iter().filter(|track| track.class == class.class).count();
            }
        }
    }

    fn fmt_demonstration(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\nDemonstration")?;
        self.demonstrated.iter().try_for_each(|(time, _, text)| writeln!(f, "  {time:6.1} s  {text}"))?;
        let watched = self.pack.spec().sentences.iter().filter(|(_, sentence)| sentence.demonstrated);
        for (name, sentence) in watched.filter(|(name, _)| self.demonstrated.iter().all(|(_, shown, _)| shown != *name))
        {
            let needs: Vec<&str> = sentence.evidence.iter().map(|predicate| predicate.name()).collect();
            writeln!(f, "  `{name}` was never shown: no object was {}", needs.join(" and "))?;
        }
        Ok(())
    }
}

impl StepTrace {
    fn note(&mut self, time: f64, evidence: &[Evidence]) {
        self.findings.resize(self.findings.len().max(evidence.len()), vec![]);
        for (history, now) in self.findings.iter_mut().zip(evidence) {
            if history.last().is_none_or(|(_, before)| before.detail != now.detail) {
                history.push((time, now.clone()));
            }
        }
    }
}

impl fmt::Display for StepTrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = self.completed.map_or("never completed".into(), |time| format!("completed at {time:.1} s"));
        writeln!(f, "\nStep {}: {}\n  due at {:.1} s, {end}", self.plan_step, self.text, self.began)?;
        let shown = if self.completed.is_some() { 1 } else { FINDINGS_SHOWN };
        for (time, evidence) in self.findings.iter().flat_map(|history| &history[history.len().saturating_sub(shown)..])
        {
            let state = match evidence.held_at {
                Some(_) => "fired",
                None if evidence.is_unknown => "was not known",
                None => "did not fire",
            };
            writeln!(f, "  {time:6.1} s  {} {state}: {}", evidence.predicate, evidence.detail)?;
        }
        Ok(())
    }
}

impl fmt::Display for Trace<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\nClasses, over {} frames", self.frames)?;
        for Sightings { class, frames, most_at_once, tracks, was_ever_inside, surplus, .. } in &self.sightings {
            match frames {
                0 => writeln!(f, "  {class}: never seen")?,
                _ if !was_ever_inside => writeln!(f, "  {class}: seen in {frames}, but never in the work area")?,
                _ => writeln!(f, "  {class}: seen in {frames}, up to {most_at_once} at once, {tracks} tracked")?,
            }
            if let Some(((time, seen), count)) = surplus.zip(self.pack.spec().classes[class].count) {
                writeln!(f, "    FAILED: {seen} would be tracked at {time:.1} s, and the pack's count is {count}")?;
            }
        }
        if self.has_demonstration {
            self.fmt_demonstration(f)?;
        }
        self.steps.iter().try_for_each(|step| write!(f, "{step}"))?;
        match (self.is_completed(), &self.last.hold) {
            (true, _) => writeln!(f, "\nThe bag completes the plan."),
            (false, None) => writeln!(f, "\nThe bag ends before the plan is completed."),
            (false, Some(hold)) => writeln!(f, "\nThe bag ends with the arm holding: {}.", hold.reason()),
        }
    }
}
