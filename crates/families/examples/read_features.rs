//! Reads a table of features on one thread, and prints its numbers of rows and columns.
//! `benchmarks/ember.py` times it.

use std::error::Error;

use malcast_families::tables::{Dates, TableOptions, read_features};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("name a table")?;
    let options = TableOptions {
        dates: Dates::Read(None),
        ..TableOptions::default()
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let table = pool.install(|| read_features(path.as_ref(), &options))?;
    println!("{} {}", table.ids.len(), table.columns.len());
    Ok(())
}
