//! Python's frames as Arrow columns, which the readers of tables find by a path.

use std::ffi::CStr;
use std::sync::Arc;

use arrow_array::ffi_stream::RecordBatchStreamReader;
use arrow_array::{ArrayRef, Float64Array, Int64Array, LargeStringArray, RecordBatch};
use arrow_array::{RecordBatchOptions, RecordBatchReader, make_array};
use arrow_buffer::{Buffer, NullBuffer};
use arrow_data::ArrayData;
use arrow_schema::{ArrowError, DataType, Field, Schema};
use malcast_table::Reader;
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::{PyCapsule, PyFloat, PyInt, PyString};

use crate::errors::{TableError, exception};

const STREAM: &CStr = c"arrow_array_stream";

/// A table in memory. Its path can be read for as long as it lives.
#[pyclass(frozen, module = "malcast._native")]
pub(crate) struct Frame(pub(crate) malcast::Frame);

/// One or more of a frame's columns.
#[derive(FromPyObject)]
enum Part<'py> {
    /// What `__arrow_c_stream__` gives.
    Stream(Bound<'py, PyCapsule>),
    /// A name, an Arrow type such as `Float32`, and the values as NumPy holds them.
    Array(String, String, PyBackedBytes),
    /// A name, and any objects.
    List(String, Vec<Bound<'py, PyAny>>),
}

#[pymethods]
impl Frame {
    /// `spell` gives the text of an object that is neither text nor a number.
    #[new]
    fn new(name: &str, parts: &Bound<'_, PyAny>, spell: &Bound<'_, PyAny>) -> PyResult<Self> {
        let unfit = |cause: ArrowError| TableError::new_err(format!("{name}: {cause}"));
        let mut columns = Vec::new();
        for part in parts.try_iter()? {
            match part?.extract()? {
                Part::Stream(capsule) => {
                    columns.extend(of_stream(stream(&capsule)?).map_err(unfit)?)
                }
                Part::Array(name, kind, bytes) => {
                    columns.push((name, of_bytes(&kind, &bytes).map_err(unfit)?));
                }
                Part::List(name, objects) => columns.push((name, of_objects(&objects, spell)?)),
            }
        }
        let rows = columns.first().map_or(0, |(_, array)| array.len());
        if let Some((other, array)) = columns.iter().find(|(_, array)| array.len() != rows) {
            let (first, length) = (&columns[0].0, array.len());
            return Err(TableError::new_err(format!(
                "{name}: the column {first:?} has {rows} values, but {other:?} has {length}"
            )));
        }
        let field =
            |(name, array): &(String, ArrayRef)| Field::new(name, array.data_type().clone(), true);
        let schema = Arc::new(Schema::new(Vec::from_iter(columns.iter().map(field))));
        let arrays = columns.into_iter().map(|(_, array)| array).collect();
        let size = RecordBatchOptions::new().with_row_count(Some(rows));
        let batch = RecordBatch::try_new_with_options(schema, arrays, &size).map_err(unfit)?;
        Ok(Self(malcast::Frame::new(name, batch)))
    }

    #[getter]
    fn path(&self) -> &str {
        self.0.path()
    }

    fn __len__(&self) -> usize {
        self.0.rows()
    }

    fn names(&self) -> PyResult<Vec<String>> {
        Ok(self.reader()?.header().cells().map(str::to_owned).collect())
    }

    /// Whether this is a column's name, or a value in a column that is not of numbers.
    fn has_text(&self, text: &str) -> PyResult<bool> {
        let mut reader = self.reader()?;
        let mut batches = reader.take_batches().into_iter().flatten().flatten();
        Ok(reader.header().cells().any(|name| name == text)
            || batches.any(|batch| {
                let texts = (0..batch.columns.len()).filter(|&it| !batch.columns[it].is_numeric());
                batch
                    .rows(texts)
                    .any(|row| row.cells().any(|cell| cell == text))
            }))
    }
}

impl Frame {
    fn reader(&self) -> PyResult<Reader> {
        Reader::open(self.0.path().as_ref(), &[]).map_err(|error| exception(error.into()))
    }
}

#[allow(unsafe_code)]
fn stream(capsule: &Bound<'_, PyCapsule>) -> PyResult<RecordBatchStreamReader> {
    let pointer = capsule.pointer_checked(Some(STREAM))?;
    // SAFETY: by Arrow's PyCapsule interface, a capsule of this name holds a C stream. `from_raw`
    // moves it out and leaves a released one, which is all that the capsule's destructor needs.
    let stream = unsafe { RecordBatchStreamReader::from_raw(pointer.as_ptr().cast()) };
    stream.map_err(|cause| TableError::new_err(format!("this is no table ({cause})")))
}

fn of_stream(stream: RecordBatchStreamReader) -> Result<Vec<(String, ArrayRef)>, ArrowError> {
    let schema = stream.schema();
    let batches: Vec<_> = stream.collect::<Result<_, _>>()?;
    let whole = arrow_select::concat::concat_batches(&schema, &batches)?;
    let names = schema.fields().iter().map(|field| field.name().clone());
    Ok(names.zip(whole.columns().iter().cloned()).collect())
}

fn of_bytes(kind: &str, bytes: &[u8]) -> Result<ArrayRef, ArrowError> {
    let (kind, values): (DataType, _) = (kind.parse()?, Buffer::from_slice_ref(bytes));
    // NumPy's missing time is the lowest number.
    let is_time = |&count: &i64| count != i64::MIN;
    let nulls = (kind.is_temporal())
        .then(|| NullBuffer::from_iter(values.typed_data().iter().map(is_time)));
    let rows = bytes.len() / kind.primitive_width().unwrap_or(1);
    let data = ArrayData::builder(kind).len(rows).add_buffer(values);
    Ok(make_array(data.nulls(nulls).build()?))
}

fn of_objects(objects: &[Bound<'_, PyAny>], spell: &Bound<'_, PyAny>) -> PyResult<ArrayRef> {
    let is_nan =
        |object: &Bound<'_, PyAny>| object.cast::<PyFloat>().is_ok_and(|it| it.value().is_nan());
    let values = || {
        objects
            .iter()
            .map(|it| (!it.is_none() && !is_nan(it)).then_some(it))
    };
    let is_whole = |object: &Bound<'_, PyAny>| object.is_instance_of::<PyInt>();
    if values().flatten().all(is_whole) {
        let wholes = values().map(|it| it.map(|it| it.extract::<i64>()).transpose());
        if let Ok(wholes) = wholes.collect::<PyResult<Int64Array>>() {
            return Ok(Arc::new(wholes));
        }
    } else if (values().flatten()).all(|it| is_whole(it) || it.is_instance_of::<PyFloat>()) {
        let numbers = values().map(|it| it.map(|it| it.extract::<f64>()).transpose());
        return Ok(Arc::new(numbers.collect::<PyResult<Float64Array>>()?));
    }
    let text = |object: &Bound<'_, PyAny>| {
        let plain = object.cast_exact::<PyString>().ok();
        match plain.and_then(|text| PyBackedStr::try_from(text.clone()).ok()) {
            Some(text) => Ok(text),
            None => spell.call1((object,))?.extract::<PyBackedStr>(),
        }
    };
    let texts = values().map(|it| it.map(text).transpose());
    Ok(Arc::new(texts.collect::<PyResult<LargeStringArray>>()?))
}
