//! What the executor recorded: its requests to the policy, and the commanded and the measured joints.

use std::{io::Write, ops::ControlFlow, path::Path};

use anyhow::Result;
use gamma_storage::{
    bag::{Bag, Record},
    messages::{JointState, JointTrajectory, PolicyCall, Text},
    setup::Setting,
    topics::{ARM_COMMAND, ARM_GRIPPER, ARM_MEASURED, POLICY},
};
use gamma_world::stamp::Stamp;
use serde::Serialize;
use serde_json::json;

use super::{page::write_data, picture::Picture};
use crate::run::Run;

/// Over the whole run. With two cameras, that many requests take about 20 MB.
const MAX_PICTURED_CALLS: f64 = 600.0;
const MAX_SAMPLES: f64 = 1500.0;
/// More samples than this a second show nothing more.
const MAX_SAMPLE_RATE: f64 = 20.0;

/// What cannot be read is left out, as the audit has named it.
pub fn write(out: &mut impl Write, bag: &Path, run: &Run) -> Result<()> {
    let sampling = (run.seconds / MAX_SAMPLES).max(1.0 / MAX_SAMPLE_RATE);
    let mut arm = Arm {
        run,
        pictures: Thinning::new(run.seconds / MAX_PICTURED_CALLS),
        told: None,
        commanded: Joints::new(sampling),
        measured: Joints::new(sampling),
        gripper: vec![],
    };
    let topics = [POLICY.in_bag(), ARM_COMMAND.in_bag(), ARM_MEASURED.in_bag(), ARM_GRIPPER.in_bag()];
    let mut written = Ok(());
    Bag::open(bag)?.skim(&topics.each_ref().map(String::as_str), |record| {
        written = arm.take(out, &record);
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    written?;
    let statuses: Vec<_> = run.arm.iter().map(|(stamp, it)| (arm.time(*stamp), it.to_string())).collect();
    let Arm { commanded, measured, gripper, .. } = arm;
    write_data(
        out,
        "arm",
        &json!({ "statuses": statuses, "commanded": commanded, "measured": measured, "gripper": gripper }),
    )
}

struct Arm<'a> {
    run: &'a Run,
    pictures: Thinning,
    /// The last request's texts and error.
    told: Option<(Vec<Setting>, String)>,
    commanded: Joints,
    measured: Joints,
    /// Each command to the fingers, with its time.
    gripper: Vec<(f64, String)>,
}

impl Arm<'_> {
    fn time(&self, stamp: Stamp) -> f64 {
        stamp.seconds_since(self.run.first_image)
    }

    fn take(&mut self, out: &mut impl Write, record: &Record) -> Result<()> {
        let time = self.time(record.log_time);
        match record.topic.trim_start_matches('/') {
            name if name == POLICY.name => {
                return record.message().map_or(Ok(()), |call| self.write_call(out, time, call));
            }
            name if name == ARM_COMMAND.name => {
                if let Ok(JointTrajectory { joint_names, points, .. }) = record.message()
                    && let Some(first) = points.first()
                {
                    self.commanded.add(time, joint_names, &first.positions);
                }
            }
            name if name == ARM_MEASURED.name => {
                if let Ok(JointState { name, position, .. }) = record.message() {
                    self.measured.add(time, name, &position);
                }
            }
            _ => self.gripper.extend(record.message().map(|Text { data }| (time, data))),
        }
        Ok(())
    }

    /// Each change of the words is kept, however many requests there are.
    fn write_call(&mut self, out: &mut impl Write, answered: f64, call: PolicyCall) -> Result<()> {
        let told = Some((call.texts.clone(), call.error.clone()));
        let has_pictures = self.pictures.keeps(answered);
        if !has_pictures && told == self.told {
            return Ok(());
        }
        self.told = told;
        // A camera that is not there is sent as a black picture with no stamp.
        let images = call.images.iter().filter(|image| has_pictures && image.header.stamp != Stamp(0));
        let pictures: Vec<_> = images.filter_map(|it| Some((&it.header.frame_id, Picture::new(it)?))).collect();
        let asked = answered - f64::from(call.seconds);
        let PolicyCall { texts, error, seconds, .. } = &call;
        write_data(
            out,
            "call",
            &json!({ "time": asked, "texts": texts, "error": error, "seconds": seconds, "pictures": pictures }),
        )
    }
}

#[derive(Serialize)]
struct Joints {
    names: Vec<String>,
    /// Each is a time, and the joints' positions.
    samples: Vec<(f64, Vec<f32>)>,
    #[serde(skip)]
    thinning: Thinning,
}

impl Joints {
    fn new(seconds_apart: f64) -> Self {
        Self { names: vec![], samples: vec![], thinning: Thinning::new(seconds_apart) }
    }

    fn add(&mut self, time: f64, names: Vec<String>, positions: &[f64]) {
        if self.thinning.keeps(time) {
            self.names = names;
            self.samples.push((time, positions.iter().map(|position| *position as f32).collect()));
        }
    }
}

struct Thinning {
    seconds_apart: f64,
    last: f64,
}

impl Thinning {
    fn new(seconds_apart: f64) -> Self {
        Self { seconds_apart, last: f64::NEG_INFINITY }
    }

    fn keeps(&mut self, time: f64) -> bool {
        let is_due = time - self.last >= self.seconds_apart;
        if is_due {
            self.last = time;
        }
        is_due
    }
}
