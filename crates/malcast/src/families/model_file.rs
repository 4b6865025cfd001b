//! Models as files.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use malcast_families::Model;

use super::{TrainOptions, train};
use crate::{Context, Error, Outcome, Output, OutputKind, Result};

/// Reads a model from a file, or from standard input for `-`.
pub fn load_model(path: &Path) -> Result<Model> {
    load(path, Model::read)
}

/// As [`load_model`], but faster, for a model that is neither updated nor saved.
pub fn load_model_for_inference(path: &Path) -> Result<Model> {
    load(path, Model::read_for_inference)
}

/// It takes nothing from standard input. A named pipe is left unread, since it is never a sample.
pub(super) fn may_be_model(path: &Path) -> bool {
    let starts_so = |file: &mut dyn BufRead| file.fill_buf().is_ok_and(Model::could_start);
    if path == Path::new("-") {
        starts_so(&mut io::stdin().lock())
    } else if path.is_file() {
        File::open(path).is_ok_and(|file| starts_so(&mut BufReader::new(file)))
    } else {
        path.exists() && !path.is_dir()
    }
}

fn load(
    path: &Path,
    read: fn(&mut dyn Read) -> std::result::Result<Model, malcast_families::Error>,
) -> Result<Model> {
    let of_file = |cause: io::Error| match cause.kind() {
        io::ErrorKind::NotFound => Error::Input(format!(
            "{}: no such model file; `malcast train` makes one",
            path.display()
        )),
        _ if path.is_dir() => Error::Input(format!(
            "{}: this is a folder, not a model; name the model file first",
            path.display()
        )),
        _ => Error::file(path)(cause),
    };
    let model = if path == Path::new("-") {
        read(&mut io::stdin().lock())
    } else {
        read(&mut File::open(path).map_err(of_file)?)
    };
    model.map_err(|cause| match cause {
        malcast_families::Error::ReadModel(cause) => of_file(cause),
        _ => Error::Input(format!("{}: {cause}", path.display())),
    })
}

/// Writes a model, whole or not at all. It replaces only an empty file or a model.
pub fn save_model(model: &Model, path: &Path) -> Result<()> {
    let output = Output::claim(path, OutputKind::Model, false, None::<&str>)?;
    output.write(|out| model.write(out))
}

/// Trains a model and writes it. `force` lets it replace a file that is no model.
pub fn train_to(
    samples: &[PathBuf],
    path: &Path,
    force: bool,
    options: &TrainOptions,
    context: &Context,
) -> Result<Outcome<Model>> {
    let inputs = samples.iter().chain(options.corpus.inputs());
    let output = Output::claim(path, OutputKind::Model, force, inputs)?;
    let trained = train(samples, options, &output.context(context))?;
    output.write(|out| trained.value.write(out))?;
    Ok(trained)
}
