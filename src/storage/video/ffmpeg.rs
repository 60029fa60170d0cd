//! Running ffmpeg's programs. As processes of their own, they cannot take gamma down with them.
//!
//! Its libraries' interface also differs between the systems that we build on.

use std::{
    ffi::OsString,
    fs::File,
    io::{BufRead, BufReader, Read, Seek},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
};

use anyhow::{Context, Result, bail};

use crate::messages::Image;

pub const MISSING: &str = "reading a video needs the programs ffmpeg and ffprobe; install ffmpeg";
/// The capital leaves out cover art.
pub const FIRST_VIDEO_STREAM: &str = "V:0";

/// A playlist that is named like a video could make ffmpeg open other files, or the network.
/// It is read from its second `from`.
pub fn reading(program: &str, path: &Path, from: f64) -> Command {
    let mut input = OsString::from("file:");
    input.push(path);
    let mut command = Command::new(program);
    if from > 0.0 {
        command.args(["-ss", &format!("{from:.6}")]);
    }
    command.args(["-v", "error", "-protocol_whitelist", "file", "-format_whitelist", "mov,matroska,gif", "-i"]);
    command.arg(input).stdin(Stdio::null());
    command
}

/// Without the file's name, or the address of the part of ffmpeg that spoke.
pub fn last_complaint(log: &[u8]) -> String {
    let log = String::from_utf8_lossy(log);
    let line = log.lines().rfind(|line| !line.trim_start().starts_with("Last message repeated")).unwrap_or_default();
    let cause = line.rsplit("] ").next().and_then(|it| it.rsplit(": ").next()).unwrap_or_default();
    format!("ffmpeg says: {cause}")
}

/// Decodes ahead by no more than a pipe holds.
pub struct Decoder {
    process: Child,
    pictures: BufReader<ChildStdout>,
    log: File,
}

impl Decoder {
    /// ffmpeg turns the pictures upright before they reach `filters`. A `part` is a first second and a count of pictures.
    pub fn start(path: &Path, part: Option<(f64, u64)>, filters: &str) -> Result<Self> {
        let log = tempfile::tempfile()?;
        let mut command = reading("ffmpeg", path, part.map_or(0.0, |(from, _)| from));
        if let Some((_, count)) = part {
            command.args(["-frames:v", &count.to_string()]);
        }
        command.args(["-map", &format!("0:{FIRST_VIDEO_STREAM}"), "-vf", filters]);
        command.args(["-f", "image2pipe", "-c:v", "ppm", "-pix_fmt", "rgb24", "-"]);
        let mut process = command.stdout(Stdio::piped()).stderr(log.try_clone()?).spawn().context(MISSING)?;
        let pictures = BufReader::new(process.stdout.take().context("ffmpeg has no output")?);
        Ok(Self { process, pictures, log })
    }

    /// With no stamp. Each comes as three lines, of which the second is its size, and then its bytes.
    pub fn next_picture(&mut self) -> Result<Option<Image>> {
        let lines = (&mut self.pictures).lines().take(3).collect::<Result<Vec<_>, _>>()?;
        let [_, size, _] = &lines[..] else { return Ok(None) };
        let Some((width, height)) = size.split_once(' ') else { bail!("ffmpeg gave `{size}` for a picture's size") };
        let (width, height): (u32, u32) = (width.parse()?, height.parse()?);
        let mut data = vec![0; 3 * width as usize * height as usize];
        self.pictures.read_exact(&mut data).context("ffmpeg stopped within a picture")?;
        Ok(Some(Image { height, width, encoding: "rgb8".into(), step: 3 * width, data, ..Image::default() }))
    }

    /// After the last picture. Says what was wrong with the file, if ffmpeg could go on in spite of it.
    pub fn finish(mut self) -> Result<Option<String>> {
        let status = self.process.wait()?;
        let mut log = vec![];
        self.log.rewind()?;
        self.log.read_to_end(&mut log)?;
        if !status.success() {
            bail!("it cannot be decoded ({status}; {})", last_complaint(&log));
        }
        Ok((!log.is_empty()).then(|| last_complaint(&log)))
    }
}

impl Drop for Decoder {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
