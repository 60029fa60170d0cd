//! The list of predicates.

use serde::Deserialize;

use crate::{
    context::Context,
    evidence::{Evidence, Finding},
    properties::{Check, Grip, Reference, Timing},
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
    dipped_in::DippedIn,
    tilted_over::TiltedOver,
    pulled::Pulled,
    pushed::Pushed,
    reached::Reached,
    beside::Beside,
    rounded::Rounded,
    marked::Marked,
    touched::Touched,
    moved::Moved,
    raised::Raised,
    appeared::Appeared,
    vanished::Vanished,
    covered::Covered,
    occluded::Occluded,
    will_pass::WillPass,
    confirmed::Confirmed,
}

impl Predicate {
    fn judge(&self, context: &Context) -> Evidence {
        let predicate = self.name().into();
        match self.check(context) {
            Ok((stamp, detail)) => Evidence { predicate, held_at: Some(stamp), detail },
            Err(detail) => Evidence { predicate, held_at: None, detail },
        }
    }
}

/// Tries a sentence's predicates. `earlier` is what they found on the last tick, of which the momentary findings stand.
pub fn judge_all(predicates: &[Predicate], context: &Context, earlier: &[Evidence]) -> Vec<Evidence> {
    let judge = |(at, predicate): (usize, &Predicate)| match earlier.get(at) {
        Some(caught) if caught.held_at.is_some() && predicate.timing() == Timing::Momentary => caught.clone(),
        _ => predicate.judge(context),
    };
    predicates.iter().enumerate().map(judge).collect()
}

pub fn is_prediction(evidence: &Evidence) -> bool {
    TIMINGS.contains(&(evidence.predicate.as_str(), Timing::Predicted))
}
