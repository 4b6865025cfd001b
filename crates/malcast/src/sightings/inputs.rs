//! What the user names as a source becomes streams: files, folders, URLs and feeds by name.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use malcast_feeds::Seconds;
use malcast_feeds::download::{KEY_VARIABLE, Limits, Request, Service, fetch};
use malcast_source::Stream;
use walkdir::WalkDir;

use crate::{Context, Error, Result};

pub(super) enum Input {
    File(PathBuf),
    Opened(Vec<Stream>),
    Download {
        request: Request,
        bytes: Vec<u8>,
        window: Option<(Seconds, Seconds)>,
    },
}

impl Input {
    /// Each file of a source. A download happens here, so that the store is not held meanwhile.
    pub fn find(source: &Path, context: &Context) -> Vec<Result<Self>> {
        let text = source.to_str().unwrap_or_default();
        let is_url = text
            .split_once("://")
            .is_some_and(|(scheme, _)| ["http", "https"].contains(&scheme.to_lowercase().as_str()));
        match Service::named(text) {
            _ if source.is_dir() => files_in(source),
            service if is_url || service.is_some() && !source.exists() => {
                vec![download(text, service, context)]
            }
            _ => vec![Ok(Self::File(source.to_owned()))],
        }
    }

    /// The start and end of the window that a service was asked for.
    pub fn window(&self) -> Option<(Seconds, Seconds)> {
        match self {
            Self::File(_) | Self::Opened(_) => None,
            Self::Download { window, .. } => *window,
        }
    }

    /// Its streams, which can be had once.
    pub fn open(&mut self) -> Result<Vec<Stream>> {
        Ok(match self {
            Self::File(path) => malcast_table::open(path)?,
            Self::Opened(streams) => std::mem::take(streams),
            Self::Download { request, bytes, .. } => {
                malcast_source::open_bytes(request.name(), std::mem::take(bytes))?
            }
        })
    }

    /// A message without the key, which a server's answer may repeat.
    pub fn redact(&self, message: String) -> String {
        match self {
            Self::File(_) | Self::Opened(_) => message,
            Self::Download { request, .. } => request.redact(&message),
        }
    }
}

fn files_in(folder: &Path) -> Vec<Result<Input>> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !malcast_source::is_clutter_name(&entry.file_name().to_string_lossy())
    };
    let entries = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted);
    let files = entries.filter_map(|entry| match entry {
        Ok(entry) => entry
            .file_type()
            .is_file()
            .then(|| Ok(Input::File(entry.into_path()))),
        Err(error) => Some(Err(Error::Input(error.to_string()))),
    });
    let mut files: Vec<_> = files.collect();
    if files.is_empty() {
        files.push(Err(Error::Input(format!(
            "{}: the folder contains no files",
            folder.display()
        ))));
    }
    files
}

fn download(text: &str, service: Option<Service>, context: &Context) -> Result<Input> {
    let key = std::env::var(KEY_VARIABLE).ok();
    let request = match service {
        None => Request::url(text, key.as_deref())?,
        Some(service) => {
            let mirror =
                std::env::var(format!("MALCAST_{}_URL", service.name().to_uppercase())).ok();
            Request::recent(
                service,
                mirror.as_deref().unwrap_or(service.home()),
                key.as_deref(),
            )?
        }
    };
    let bytes = fetch(&request, &Limits::default(), &context.progress)?;
    let now = Timestamp::now().as_second();
    Ok(Input::Download {
        request,
        bytes,
        window: service
            .and_then(Service::window)
            .map(|window| (now - window, now)),
    })
}
