//! Passes on a cluster. The driver cuts the tasks of a [`Step`] into batches and merges what comes
//! back; `malcast.dask` moves the bytes, and has a [`worker::Worker`] do each batch.

mod driver;
pub(crate) mod worker;

use malcast_families::Error;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use driver::Cluster;

/// What is to be done with every batch. It travels as data in postcard, and never as code.
#[derive(Serialize, Deserialize)]
enum Step<P, C> {
    Pass(P),
    Count(C),
}

fn encode(value: &impl Serialize) -> Result<Vec<u8>, Error> {
    postcard::to_stdvec(value).map_err(garbled)
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    postcard::from_bytes(bytes).map_err(garbled)
}

fn garbled(cause: postcard::Error) -> Error {
    Error::Workers(format!("a message could not be passed on ({cause})"))
}
