//! The module `malcast._native`, on which the Python package in `python/malcast` stands.
//!
//! | Module | Job |
//! |---|---|
//! | `call` | Runs a job without the GIL, with progress and Ctrl-C |
//! | `keywords`, `errors`, `answer` | Options in; exceptions and results out |
//! | `commands` | The commands that take only paths |
//! | `model`, `vectorizer` | Models and features |
//! | `given`, `frame`, `labelled` | Samples and tables in memory, alone or with their labels |
//! | `remote` | Samples behind URLs |
//! | `dask` | The driver's and the workers' side of passes that Dask schedules |

mod answer;
mod call;
mod commands;
mod dask;
mod errors;
mod frame;
mod given;
mod keywords;
mod labelled;
mod model;
mod remote;
mod vectorizer;

#[pyo3::pymodule]
mod _native {
    use pyo3::pyfunction;

    #[pymodule_export]
    use crate::{
        answer::{Answer, printable},
        call::Call,
        commands::{generate_demo, run, run_program},
        dask::worker::Worker,
        frame::Frame,
        keywords::flags_of,
        labelled::{evaluate, folds},
        model::Model,
        remote::Mounted,
        vectorizer::Vectorizer,
    };

    /// The name by which a model knows the family of a label.
    #[pyfunction]
    fn family_name(label: &str) -> Option<String> {
        malcast_names::family_name(label)
    }

    /// Whether the text of a value says that there is none.
    #[pyfunction]
    fn is_missing(text: &str) -> bool {
        malcast_table::is_missing(text)
    }

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
