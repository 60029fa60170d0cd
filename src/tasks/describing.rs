//! A subgoal in words alone, for a policy that was not trained on points.

use crate::{numbers, pack::Pack, spec::Sentence, template::Part};
use gamma_bank::step::Subgoal;
use gamma_world::{
    object::Object,
    window::{Presence, Track, Window},
};

/// In an object's sizes: two that are closer than this along an axis have no clear order on it.
const CLEARLY_APART: f32 = 0.5;

/// How a policy's picture differs from the camera's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Flip {
    pub left_for_right: bool,
    pub top_for_bottom: bool,
}

impl Pack {
    /// The subgoal with words in place of its points, or why no words will do.
    pub fn in_words(&self, subgoal: &Subgoal, window: &Window) -> Result<String, String> {
        self.in_flipped_words(subgoal, window, Flip::default())
    }

    /// The sentences that cite a point and have no `words`, so that a policy which reads no points cannot be told them.
    pub fn sentences_without_words(&self) -> Vec<&str> {
        let has_point = |sentence: &Sentence| sentence.in_words().parts().iter().any(|it| matches!(it, Part::Point(_)));
        self.spec()
            .sentences
            .iter()
            .filter(|(_, sentence)| has_point(sentence))
            .map(|(name, _)| name.as_str())
            .collect()
    }

    /// As [`Self::in_words`], with left and right as a policy sees them.
    pub fn in_flipped_words(&self, subgoal: &Subgoal, window: &Window, flip: Flip) -> Result<String, String> {
        let Some(step) = &subgoal.step else { return Ok(subgoal.text.clone()) };
        let misfit = || format!("\"{}\" is none of the pack's sentences", subgoal.text);
        let sentence = self.spec().sentences.get(&step.sentence).ok_or_else(misfit)?;
        let say = |part: &Part| match part {
            Part::Words(slot) if step.spot(slot).is_none() => {
                singled_out(step.object(slot).ok_or_else(misfit)?, window, flip)
            }
            Part::Point(_) => {
                Err(format!("this policy reads no points; give the pack's `{}` some `words`", step.sentence))
            }
            _ => self.say_part(sentence, step, part).ok_or_else(misfit),
        };
        sentence.in_words().parts().iter().map(say).collect()
    }
}

fn singled_out(object: &Object, window: &Window, flip: Flip) -> Result<String, String> {
    let is_there = |track: &&Track| matches!(track.presence, Presence::Seen | Presence::Occluded);
    let meant = window.track_of(object).filter(is_there).ok_or_else(|| format!("the {object} is not in view"))?;
    let class = &meant.class;
    let is_other = |track: &&Track| track.class == meant.class && track.id != meant.id;
    let others: Vec<&Track> = window.tracks.iter().filter(is_there).filter(is_other).collect();
    // How many look-alikes come before the object along an axis, and how many after it.
    let rank = |axis: fn(&Track) -> i32, is_flipped: bool| {
        let sign = if is_flipped { -1.0 } else { 1.0 };
        let offsets = || others.iter().map(|other| sign * (axis(other) - axis(meant)) as f32);
        let before = offsets().filter(|offset| *offset < 0.0).count();
        offsets().all(|offset| offset.abs() >= CLEARLY_APART * meant.size).then_some((before, others.len() - before))
    };
    let across = rank(|track| track.point.col, flip.left_for_right);
    let down = rank(|track| track.point.row, flip.top_for_bottom);
    Ok(match (across, down) {
        (Some((0, 0)), _) => class.clone(),
        (Some((0, _)), _) => format!("leftmost {class}"),
        (Some((_, 0)), _) => format!("rightmost {class}"),
        (Some((1, 1)), _) => format!("middle {class}"),
        (_, Some((0, _))) => format!("farthest {class}"),
        (_, Some((_, 0))) => format!("nearest {class}"),
        (Some((before, _)), _) => format!("{} {class} from the left", numbers::ordinal(before as u32 + 1)),
        (None, _) => return Err(format!("no words tell the {object} from the others like it; move them apart")),
    })
}
