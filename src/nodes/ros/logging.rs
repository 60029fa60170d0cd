//! The `log` sink: standard error, and `/rosout`, which r2r leaves empty on Jazzy.

use std::{cell::RefCell, io::Write};

use anyhow::Result;
use gamma_text::terminal::printable;
use log::{Level, Metadata, Record};
use r2r::{QosProfile, rcl_interfaces::msg::Log};

thread_local! {
    /// The node that this thread works for.
    static NODE: RefCell<Option<Rosout>> = const { RefCell::new(None) };
}

#[derive(Clone)]
pub struct Rosout {
    logger_name: String,
    publisher: r2r::Publisher<Log>,
}

impl Rosout {
    pub fn new(node: &mut r2r::Node) -> Result<Self> {
        let publisher = node.create_publisher("/rosout", QosProfile::default().keep_last(1000).transient_local())?;
        Ok(Self { logger_name: node.fully_qualified_name()?.trim_start_matches('/').replace('/', "."), publisher })
    }

    pub fn claim_this_thread(self) {
        NODE.set(Some(self));
    }

    /// Publishes whatever the log's filter says, and prints nothing.
    pub fn publish(&self, record: &Record) {
        let level = match record.level() {
            Level::Error => 40,
            Level::Warn => 30,
            Level::Info => 20,
            Level::Debug | Level::Trace => 10,
        };
        let _ = self.publisher.publish(&Log {
            stamp: super::wall_time(),
            level,
            name: self.logger_name.clone(),
            msg: record.args().to_string().replace('\0', ""),
            file: record.file().unwrap_or_default().into(),
            function: record.target().into(),
            line: record.line().unwrap_or_default(),
        });
    }
}

struct Sink(env_logger::Logger);

pub fn start_logging() {
    let logger = env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("error,gamma=info"))
        .format(|out, record| {
            let name = NODE.with_borrow(|node| node.as_ref().map_or("gamma".into(), |node| node.logger_name.clone()));
            writeln!(out, "[{}] [{name}]: {}", record.level(), printable(record.args()))
        })
        .build();
    log::set_max_level(logger.filter());
    let _ = log::set_boxed_logger(Box::new(Sink(logger)));
}

impl log::Log for Sink {
    fn enabled(&self, metadata: &Metadata) -> bool {
        self.0.enabled(metadata)
    }

    fn log(&self, record: &Record) {
        self.0.log(record);
        // r2r logs a failure to publish, which would come back here for ever.
        if !self.0.matches(record) || record.target().starts_with("r2r") {
            return;
        }
        if let Some(rosout) = NODE.with_borrow(Clone::clone) {
            rosout.publish(record);
        }
    }

    fn flush(&self) {}
}
