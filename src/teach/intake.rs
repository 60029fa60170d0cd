//! From the command's arguments, and what the pack already has, to a lesson. Nothing is written until all is checked.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use gamma_lerobot::DataSet;
use gamma_storage::video::Video;

use crate::{
    digest,
    folder::{Folder, Index, read_marks},
    lesson::Lesson,
    marks::{Marks, class_name},
    marks_file::MarksFile,
    options::Options,
    recording::Recording,
    source::Source,
    survey::Survey,
};

/// A source that the command names, and its place among the recordings.
struct Named {
    source: Source,
    survey: Survey,
    recording: usize,
}

pub struct Intake {
    lesson: Lesson,
    named: Vec<Named>,
}

impl Intake {
    pub fn check(options: &Options) -> Result<Self> {
        let folder = Folder::open(&options.out)?;
        let frame = options.frame(folder.pack()?.map(|pack| pack.spec().frame));
        let given = options.marks.as_deref().map(read_marks).transpose()?;
        let has_video = options.sources.iter().any(|path| Video::is_named_like_one(path));
        ensure!(has_video || options.speed.times == 1.0, "--speed is for a video, and no source is one");
        let has_data_set = options.sources.iter().any(|path| DataSet::is_at(path));
        ensure!(
            has_data_set || options.episodes.is_empty(),
            "--episodes is for a LeRobot data set, and no source is one"
        );
        let (camera, mut sources) = (options.image_topic.as_deref(), vec![]);
        for path in &options.sources {
            if DataSet::is_at(path) {
                let episodes = if options.episodes.is_empty() { &[0] } else { &options.episodes[..] };
                sources.extend(Source::of_episodes(path, episodes, camera)?);
            } else {
                sources.push(Source::open(path, options.speed.times, camera)?);
            }
        }

        let mut index = folder.index()?;
        let mut named = vec![];
        for source in sources {
            log::info!("looking through {}", source.path.display());
            let survey = Survey::of(&source)?;
            let recording = place(&mut index, &folder, &source, &survey, options.frames.map(usize::from));
            named.push(Named { source, survey, recording });
        }
        ensure!(!index.recordings.is_empty(), "name a video or a bag: {} has no recording yet", options.out.display());
        ensure!(options.frames.is_none() || !named.is_empty(), "--frames chooses frames of a source; name one");

        let mut file = folder.marks()?;
        if let Some(mut given) = given {
            ensure!(!given.marks.is_empty() || given.work_area.is_some(), "the marks file holds no mark");
            name_sources(&mut given, &named, &index.recordings)?;
            merge(&mut file, given);
        }
        let marks = Marks::check(&file, &index.recordings)?;
        for Named { survey, recording, .. } in &named {
            let marked = marks.things_in(*recording).flat_map(|thing| &thing.boxes);
            let times = &mut index.recordings[*recording].times;
            times.extend(marked.map(|(time, _)| survey.frame_nearest(*time)));
            times.sort_by(f64::total_cmp);
            times.dedup_by(|later, earlier| *later - *earlier < 1e-6);
        }
        let lesson = Lesson { folder, index, marks, frame };
        if options.marks.is_some() {
            lesson.draft()?;
        }
        Ok(Self { lesson, named })
    }

    /// Makes the folder, and keeps the frames and the marks in it.
    pub fn store(self) -> Result<Lesson> {
        let Self { mut lesson, named } = self;
        lesson.folder.claim()?;
        for Named { source, recording, .. } in &named {
            lesson.index.recordings[*recording].extract(source)?;
        }
        lesson.folder.save_index(&lesson.index)?;
        lesson.save_marks()?;
        Ok(lesson)
    }
}

/// The index of the source's recording, which is added if it is new.
fn place(index: &mut Index, folder: &Folder, source: &Source, survey: &Survey, frames: Option<usize>) -> usize {
    let id = digest(&source.fingerprint);
    if let Some(known) = index.recordings.iter().position(|recording| recording.id == id) {
        let recording = &mut index.recordings[known];
        if let Some(frames) = frames
            && frames != recording.frames_asked
        {
            recording.times = survey.choose(frames);
            recording.frames_asked = frames;
        }
        return known;
    }
    // Cameras name every file the same.
    let mut name = source.file_name();
    if index.recordings.iter().any(|recording| recording.name == name) {
        name = format!("{name} ({})", index.recordings.len() + 1);
    }
    let frames_asked = frames.unwrap_or(survey.usual_count(source.speed));
    let times = survey.choose(frames_asked);
    let folder = folder.kept().join(&id);
    index.recordings.push(Recording {
        name,
        id,
        size: source.size,
        seconds: survey.seconds(),
        times,
        frames_asked,
        folder,
    });
    index.recordings.len() - 1
}

/// A user may give a source as on the command line or by its file's name, and need not where there is one.
fn name_sources(file: &mut MarksFile, named: &[Named], recordings: &[Recording]) -> Result<()> {
    let sources = file.marks.iter_mut().map(|mark| &mut mark.source);
    for source in sources.chain(file.work_area.iter_mut().map(|area| &mut area.source)) {
        let is_meant = |it: &&Named| source.as_ref().is_none_or(|given| it.source.path.ends_with(Path::new(given)));
        let recording = match named.iter().filter(is_meant).collect::<Vec<_>>()[..] {
            [only] => only.recording,
            [] if source.is_some() => continue,
            [] if recordings.len() == 1 => 0,
            _ => bail!("a mark could be for several recordings; give each mark a `source`, as the command names it"),
        };
        *source = Some(recordings.get(recording).context("a recording is missing")?.name.clone());
    }
    Ok(())
}

/// In each recording, the new marks of a name take the place of its old ones. All others stay.
fn merge(saved: &mut MarksFile, given: MarksFile) {
    let is_named = |typed: &str, saved: &str| class_name(typed).is_ok_and(|name| name == saved);
    saved.marks.retain(|old| !given.marks.iter().any(|new| new.source == old.source && is_named(&new.name, &old.name)));
    for old in &mut saved.marks {
        if given.marks.iter().any(|new| new.count.is_some() && is_named(&new.name, &old.name)) {
            old.count = None;
        }
    }
    saved.marks.extend(given.marks);
    saved.work_area = given.work_area.or(saved.work_area.take());
}
