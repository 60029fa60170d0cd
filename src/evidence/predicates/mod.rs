//! The list of predicates.

use gamma_world::geometry::Bounds;
use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Evidence, Finding, OPERATORS_WORD, all_held_at, summary},
    properties::{Check, Grip, Reference, Standing, Timing},
};

/// For each `file::Type`, declares the file as a module, and the type as a variant of [`Predicate`].
macro_rules! predicates {
    ($($file:ident::$name:ident,)*) => {
        $(mod $file;)*

        /// One item of a sentence's `evidence`.
        #[derive(Clone, Debug, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Predicate {
            $($name($file::$name),)*
        }

        const TIMINGS: &[(&str, Timing)] = &[$((stringify!($file), $file::$name::TIMING),)*];

        impl Predicate {
            pub fn name(&self) -> &'static str {
                match self { $(Self::$name(_) => stringify!($file),)* }
            }

            pub fn timing(&self) -> Timing {
                match self { $(Self::$name(_) => $file::$name::TIMING,)* }
            }

            pub fn displaces(&self) -> bool {
                match self { $(Self::$name(_) => $file::$name::DISPLACES,)* }
            }

            pub fn references(&self) -> Vec<Reference<'_>> {
                match self { $(Self::$name(it) => it.references(),)* }
            }

            pub fn grip(&self) -> Grip<'_> {
                match self { $(Self::$name(it) => it.grip(),)* }
            }

            pub fn validate(&self) -> Result<(), String> {
                match self { $(Self::$name(it) => it.validate(),)* }
            }

            fn check(&self, context: &Context) -> Finding {
                match self { $(Self::$name(it) => it.check(context),)* }
            }
        }
    };
}

// A file's name is the predicate's name in a pack, and its type has the same name in CamelCase.
predicates! {
    grasped::Grasped,
    lifted::Lifted,
    released::Released,
    resting_on::RestingOn,
    resting_at::RestingAt,
    resting_beside::RestingBeside,
    resting_toward::RestingToward,
    resting_clear::RestingClear,
    set_down::SetDown,
    clear_of::ClearOf,
    dropped_in::DroppedIn,
    upright::Upright,
    dipped_in::DippedIn,
    tilted_over::TiltedOver,
    pulled::Pulled,
    pushed::Pushed,
    opened::Opened,
    closed::Closed,
    slid::Slid,
    reached::Reached,
    beside::Beside,
    rounded::Rounded,
    marked::Marked,
    touched::Touched,
    pressed::Pressed,
    moved::Moved,
    raised::Raised,
    appeared::Appeared,
    vanished::Vanished,
    covered::Covered,
    occluded::Occluded,
    will_pass::WillPass,
    confirmed::Confirmed,
    judged::Judged,
}

impl Predicate {
    fn judge(&self, context: &Context) -> Evidence {
        Evidence::of(self.name(), self.check(context))
    }

    /// Whether no setback can undo what it shows, so that its step must never be done again.
    pub fn is_irreversible(&self) -> bool {
        matches!(self, Self::TiltedOver(_))
    }

    /// Whether someone's word completes it, and no measurement.
    pub fn takes_a_word(&self) -> bool {
        matches!(self, Self::Confirmed(_) | Self::Judged(_))
    }

    /// Whether it says where a thing has been put.
    pub fn is_a_placing(&self) -> bool {
        matches!(
            self,
            Self::RestingOn(_)
                | Self::RestingAt(_)
                | Self::RestingBeside(_)
                | Self::RestingToward(_)
                | Self::RestingClear(_)
                | Self::SetDown(_)
        )
    }

    /// Whether it would let its object rest with this box, and with some to spare.
    pub fn would_hold_at(&self, context: &Context, bounds: Bounds) -> bool {
        match self {
            Self::RestingBeside(it) => it.would_hold_at(context, bounds),
            Self::RestingToward(it) => it.would_hold_at(context, bounds),
            _ => true,
        }
    }

    /// For a predicate that must go on holding once its step is completed: its object's slot, and whether it does.
    /// The context's `since` is when that step was completed.
    pub fn as_goal(&self, context: &Context) -> Option<(&str, Standing)> {
        match self {
            Self::RestingOn(it) => Some((it.slot(), it.standing(context))),
            Self::RestingAt(it) => Some((it.slot(), it.standing(context))),
            Self::RestingBeside(it) => Some((it.slot(), it.standing(context))),
            Self::RestingToward(it) => Some((it.slot(), it.standing(context))),
            Self::RestingClear(it) => Some((it.slot(), it.standing(context))),
            Self::Upright(it) => Some((it.slot(), it.standing(context))),
            Self::DroppedIn(it) => Some((it.slot(), it.standing(context))),
            Self::Covered(it) => Some((it.slot(), it.standing(context))),
            _ => None,
        }
    }
}

/// Tries a sentence's predicates. `earlier` is what they found on the last tick, of which the momentary findings stand.
pub fn judge_all(predicates: &[Predicate], context: &Context, earlier: &[Evidence]) -> Vec<Evidence> {
    let stands = |caught: &Evidence, predicate: &Predicate| {
        caught.held_at.is_some() && caught.predicate == predicate.name() && predicate.timing() == Timing::Momentary
    };
    let judge = |(at, predicate): (usize, &Predicate)| match earlier.get(at) {
        Some(caught) if stands(caught, predicate) => caught.clone(),
        _ => predicate.judge(context),
    };
    let evidence: Vec<Evidence> = predicates.iter().enumerate().map(judge).collect();
    if !context.is_confirmed() || all_held_at(&evidence).is_some() {
        return evidence;
    }
    // The operator's word ends any step, and the record keeps what was measured.
    let detail = format!("on the operator's word; measured: {}", summary(&evidence));
    vec![Evidence::of(OPERATORS_WORD, Ok((context.window.tick.end, detail)))]
}

pub fn is_prediction(evidence: &Evidence) -> bool {
    TIMINGS.contains(&(evidence.predicate.as_str(), Timing::Predicted))
}
