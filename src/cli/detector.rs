//! `gamma detector`.

use std::{path::PathBuf, process::ExitCode, time::Duration};

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use gamma_catalog::PackFolder;
use gamma_grounding::{
    frame_reader::FrameReader,
    labels::{
        self, LabelWriter, Labelled,
        training::{MAX_WEIGHT_BYTES, Training},
    },
    sources::Camera,
    speed::Speed,
};
use gamma_storage::files::{self, Draft};
use gamma_vision::fit::fit;

use crate::{back_ends, models::Models, replay::seconds, terminal::say};

/// Enough for a contact sheet, however long the bag.
const SAMPLES_KEPT: usize = 48;
const CONTACT_SHEET: &str = "contact_sheet.png";

#[derive(Subcommand)]
pub enum Command {
    /// Let a teacher label a bag's frames
    #[command(after_long_help = crate::help::DETECTOR_LABEL)]
    Label(Label),
    /// Train the compact detector on labelled frames
    Train(Train),
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Label(label) => label.run(),
            Self::Train(train) => train.run(),
        }
        .map(|()| ExitCode::SUCCESS)
    }
}

#[derive(Args)]
pub struct Label {
    /// The bag or the video to label
    #[arg(required_unless_present = "coco", conflicts_with = "coco")]
    bag: Option<PathBuf>,
    /// A bundled pack's name, or a pack's folder
    #[arg(long)]
    pack: String,
    /// A new folder for the frames, labels.json and contact_sheet.png
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
    /// The detector that draws the boxes, or `none` to draw them in a labelling tool [default: the pack's]
    #[arg(long, conflicts_with = "coco")]
    teacher: Option<String>,
    /// Take the frames and boxes from a labelling tool's COCO file instead
    #[arg(long, value_name = "FILE")]
    coco: Option<PathBuf>,
    /// The time between labelled frames
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "0.4")]
    every: Duration,
    /// The camera, if the bag has several
    #[arg(long, value_name = "TOPIC")]
    image_topic: Option<String>,
    #[command(flatten)]
    speed: Speed,
    #[command(flatten)]
    models: Models,
}

impl Label {
    fn run(&self) -> Result<()> {
        files::ensure_absent(&self.out)?;
        let pack = gamma_catalog::pack(&self.pack)?;
        let draft = Draft::new(&self.out)?;
        let mut writer = LabelWriter::create(&draft.path(), &pack.pack)?;
        let (mut samples, mut frames, mut boxes, mut sample_every) = (vec![], 0_usize, 0, 1);
        self.for_each_frame(&pack, |labelled| {
            writer.add(&labelled)?;
            boxes += labelled.boxes.len();
            samples.extend(frames.is_multiple_of(sample_every).then_some(labelled));
            frames += 1;
            if samples.len() == SAMPLES_KEPT {
                samples = samples.drain(..).step_by(2).collect();
                sample_every *= 2;
            }
            Ok(())
        })?;
        ensure!(frames > 0, "there is no frame to label");
        writer.finish()?;
        labels::write_contact_sheet(&draft.path().join(CONTACT_SHEET), &samples)?;
        draft.keep()?;
        let sheet = self.out.join(CONTACT_SHEET);
        say(format_args!("{boxes} boxes in {frames} frames. Look over {}", sheet.display()));
        Ok(())
    }

    fn for_each_frame(&self, pack: &PackFolder, mut visit: impl FnMut(Labelled) -> Result<()>) -> Result<()> {
        if let Some(coco) = &self.coco {
            return labels::read(coco, &pack.pack)?.into_iter().try_for_each(visit);
        }
        let bag = self.speed.open(&self.bag.clone().unwrap_or_default())?;
        let camera = Camera::find(&bag, self.image_topic.as_deref())?;
        let mut teacher = match self.teacher.as_deref() {
            Some("none") => None,
            name => Some(self.models.detector(name.map(str::parse).transpose()?, pack)?.0),
        };
        let (mut reader, mut first, mut due) = (FrameReader::default(), None, None);
        bag.read(&[camera.topic], |record| {
            if due.is_some_and(|due| record.log_time < due) {
                return Ok(());
            }
            let picture = (camera.wrap)(record.data.into_owned());
            let Some(frame) = reader.read(picture.stamp().unwrap_or(record.log_time), &picture)? else { return Ok(()) };
            due = Some(record.log_time + self.every);
            let frame = fit(frame, pack.pack.spec().frame)?;
            let boxes = teacher.as_mut().map(|teacher| teacher.detect(&frame)).transpose()?.unwrap_or_default();
            visit(Labelled {
                name: format!("{:.1} s", record.log_time.seconds_since(*first.get_or_insert(record.log_time))),
                frame,
                boxes,
            })
        })?;
        reader.finish()
    }
}

#[derive(Args)]
pub struct Train {
    /// Folders from `gamma detector label`, or COCO files
    #[arg(required = true)]
    labels: Vec<PathBuf>,
    /// A bundled pack's name, or a pack's folder
    #[arg(long)]
    pack: String,
    /// A new .safetensors file. A contact sheet of held-out frames goes beside it, as .png
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Go on from these weights of the same pack
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
    /// Frames a step
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u32).range(2..=256))]
    batch: u32,
    /// The share of the frames, taken from the end, that is only tested on
    #[arg(long, value_name = "SHARE", default_value_t = 0.2)]
    held_out: f64,
    /// auto, cpu or cuda:N
    #[arg(long, default_value = "auto")]
    device: String,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Train {
    fn run(&self) -> Result<()> {
        let learned = back_ends().learned("training")?;
        let &Self { steps, batch, held_out, seed, .. } = self;
        ensure!((0.0..=0.9).contains(&held_out), "--held-out is {held_out}; give a share from 0 to 0.9");
        let sheet = self.out.with_extension("png");
        ensure!(sheet != self.out, "--out names the weights; end it with .safetensors");
        [&self.out, &sheet].into_iter().try_for_each(|path| files::ensure_absent(path))?;
        let (pack, device) = (gamma_catalog::pack(&self.pack)?.pack, self.device.clone());
        let earlier = self.from.as_ref().map(|path| files::read_bytes(path, MAX_WEIGHT_BYTES)).transpose()?;
        let mut frames = vec![];
        for path in &self.labels {
            frames.extend(labels::read(path, &pack)?);
        }

        let started = std::time::Instant::now();
        let trained = learned.train(
            Training { steps, batch, seed, device, held_out, earlier },
            &pack,
            frames,
            &mut |step, loss| {
                if step.is_multiple_of(steps.div_ceil(20)) {
                    let to_go = started.elapsed().as_secs_f64() * f64::from(steps - step) / f64::from(step);
                    log::info!("step {step} of {steps}: loss {loss:.3}, {to_go:.0} s to go");
                }
            },
        )?;
        files::create_file(&self.out, &trained.weights)?;
        if !trained.held_out.is_empty() {
            labels::write_contact_sheet(&sheet, &trained.held_out)?;
            say(format_args!(
                "On {} held-out frames, shown in {}:\n{}",
                trained.held_out.len(),
                sheet.display(),
                trained.score
            ));
        }
        say(format_args!("The weights are in {}. Name them in the pack's `detector.weights`.", self.out.display()));
        Ok(())
    }
}
