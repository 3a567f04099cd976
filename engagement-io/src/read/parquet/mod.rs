//! Parquet: one file, or a folder of files whose `key=value` subfolders add columns, as Hive and Spark write them.

mod cells;

pub(crate) use cells::{Cells, Words};

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Schema, TimeUnit};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type;
use percent_encoding::percent_decode;

use super::limits::{DEEPEST, MOST_COLUMNS, refuse, too_wide};
use super::rows::{Row, Rows};
use crate::error::quote;

/// The most rows that one thread takes at a time, however large a file's row groups are.
const SLICE: usize = 1 << 21;
/// Small enough for a batch's columns to stay in a core's cache.
const BATCH: usize = 1 << 13;
/// Hive's name for a folder of rows with no value.
const NO_VALUE: &[u8] = b"__HIVE_DEFAULT_PARTITION__";

/// A table in Parquet files, which are opened one after another.
pub(crate) struct Dataset {
    root: PathBuf,
    /// The files that are yet to be opened, with their sizes.
    files: VecDeque<(PathBuf, u64)>,
    /// The headings: those of the first file, and then the keys of its folders.
    names: Vec<String>,
    /// The slices of the open file, each with its share of the file's bytes.
    slices: VecDeque<(Slice, u64)>,
    taken: u64,
    size: u64,
}

/// Some consecutive rows, which one thread can read on its own.
pub(crate) struct Slice {
    file: Arc<Opened>,
    group: usize,
    rows: Range<usize>,
}

struct Opened {
    path: PathBuf,
    metadata: ArrowReaderMetadata,
    /// Where it has each of the dataset's columns.
    places: Vec<Place>,
}

enum Place {
    Column(usize),
    Folder(Arc<[u8]>),
}

/// Some rows, a column at a time.
pub(crate) struct Batch {
    pub rows: usize,
    pub columns: Vec<Cells>,
}

impl Dataset {
    pub(crate) fn open(root: &Path) -> io::Result<Self> {
        let mut files = Vec::new();
        list(root, 0, &mut files)?;
        // Shorter first, so that `part-9` comes before `part-10`.
        files.sort_by(|(a, _), (b, _)| {
            (a.as_os_str().len(), a.as_os_str()).cmp(&(b.as_os_str().len(), b.as_os_str()))
        });
        if files.is_empty() {
            return Err(refuse("is a folder with no Parquet file in it; name the file that is meant"));
        }
        let (root, size, (names, slices)) =
            (root.into(), files.iter().map(|(_, size)| size).sum(), Default::default());
        let mut dataset = Self { root, files: files.into(), names, slices, taken: 0, size };
        dataset.open_next().map(|()| dataset)
    }

    /// The bytes that have been handed out, and all of them.
    pub(crate) fn progress(&self) -> (u64, u64) {
        (self.taken, self.size)
    }

    pub(crate) fn next(&mut self) -> io::Result<Option<Slice>> {
        while self.slices.is_empty() && !self.files.is_empty() {
            self.open_next()?;
        }
        Ok(self.slices.pop_front().map(|(slice, bytes)| {
            self.taken += bytes;
            slice
        }))
    }

    fn open_next(&mut self) -> io::Result<()> {
        let Some((path, size)) = self.files.pop_front() else { return Ok(()) };
        let metadata = guarded(&path, || read_metadata(&File::open(&path)?))?;
        let columns = (metadata.schema().fields().iter().enumerate())
            .map(|(at, field)| (field.name().clone(), Place::Column(at)));
        let mut found: Vec<(String, Place)> = columns.collect();
        for (key, value) in partitions(path.strip_prefix(&self.root).unwrap_or(Path::new(""))) {
            if found.iter().all(|(name, _)| *name != key) {
                found.push((key, Place::Folder(value)));
            }
        }
        if found.len() > MOST_COLUMNS {
            return Err(too_wide());
        }
        if self.names.is_empty() {
            self.names = found.iter().map(|(name, _)| name.clone()).collect();
        }
        let place = |wanted: &String| match found.iter().position(|(name, _)| name == wanted) {
            Some(at) => Ok(found.remove(at).1),
            None => Err(refuse(format!(
                "{} lacks the column {} that the first file has; keep one table in a folder",
                path.display(),
                quote(wanted)
            ))),
        };
        let places = self.names.iter().map(place).collect::<Result<_, _>>()?;
        let file = Arc::new(Opened { path, metadata, places });
        let groups = file.metadata.metadata().row_groups();
        for (group, found) in groups.iter().enumerate() {
            let too_many = || {
                refuse(
                    "has a row group of over 4 billion rows, which is the limit; write it again in smaller groups",
                )
            };
            let rows = u32::try_from(found.num_rows()).map_err(|_| too_many())? as usize;
            let bytes = size / (groups.len() * rows.div_ceil(SLICE).max(1)) as u64;
            let slice =
                |first: usize| Slice { file: Arc::clone(&file), group, rows: first..rows.min(first + SLICE) };
            self.slices.extend((0..rows).step_by(SLICE).map(|first| (slice(first), bytes)));
        }
        Ok(())
    }

    /// Hands over the header and every row as text, and calls `report` with the bytes so far.
    pub(super) fn write(mut self, rows: &mut Rows, report: impl Fn(u64)) -> io::Result<()> {
        let (mut row, mut text) = (Row::default(), Vec::new());
        self.names.iter().try_for_each(|name| row.push(name.as_bytes()))?;
        rows.write(&row)?;
        while let Some(slice) = self.next()? {
            report(self.taken);
            slice.read(
                |_| true,
                |batch| {
                    (0..batch.rows).try_for_each(|at| {
                        row.clear();
                        batch.columns.iter().try_for_each(|column| row.push(column.text(at, &mut text)))?;
                        rows.write(&row)
                    })
                },
            )?;
        }
        Ok(())
    }
}

impl Slice {
    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    /// Visits its rows in order. The columns that are not `wanted` are never decoded, and seem empty.
    pub(crate) fn read(
        &self,
        wanted: impl Fn(usize) -> bool,
        mut visit: impl FnMut(Batch) -> io::Result<()>,
    ) -> io::Result<()> {
        let Opened { path, metadata, places } = &*self.file;
        let is_read =
            |at: usize, column: usize| wanted(at) && !metadata.schema().field(column).data_type().is_nested();
        let column = |(at, place): (usize, &Place)| match *place {
            Place::Column(column) if is_read(at, column) => Some(column),
            _ => None,
        };
        let mut read: Vec<usize> = places.iter().enumerate().filter_map(column).collect();
        read.sort_unstable();
        let mut reader = guarded(path, || {
            let builder =
                ParquetRecordBatchReaderBuilder::new_with_metadata(File::open(path)?, metadata.clone())
                    .with_projection(ProjectionMask::roots(metadata.parquet_schema(), read.iter().copied()))
                    .with_row_groups(vec![self.group])
                    .with_batch_size(BATCH);
            let is_whole = self.rows.start == 0 && self.rows.len() < SLICE;
            Ok(if is_whole {
                builder
            } else {
                builder.with_offset(self.rows.start).with_limit(self.rows.len())
            }
            .build()?)
        })?;
        while let Some(found) = guarded(path, || reader.next().transpose().map_err(io::Error::other))? {
            let cells = |place: &Place| match place {
                Place::Column(column) => {
                    read.binary_search(column).map_or(Cells::EMPTY, |at| Cells::of(found.column(at)))
                }
                Place::Folder(value) => Cells::Same(Some(Arc::clone(value))),
            };
            visit(Batch { rows: found.num_rows(), columns: places.iter().map(cells).collect() })?;
        }
        Ok(())
    }
}

/// The files under `path`, but for the hidden ones and the markers that writers leave.
fn list(path: &Path, depth: usize, files: &mut Vec<(PathBuf, u64)>) -> io::Result<()> {
    let found = fs::metadata(path)?;
    if !found.is_dir() {
        files.push((path.to_owned(), found.len()));
        return Ok(());
    }
    if depth > DEEPEST {
        return Err(refuse(format!(
            "has folders over {DEEPEST} deep, which is the limit; check it for a link to itself"
        )));
    }
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        match entry.file_name().as_encoded_bytes() {
            b"_delta_log" | b".hoodie" => {
                return Err(refuse(
                    "is a Delta or Hudi table, whose files also hold deleted rows; export it as plain Parquet",
                ));
            }
            [b'.' | b'_', ..] => {}
            _ => list(&entry.path(), depth + 1, files)?,
        }
    }
    Ok(())
}

/// The keys and values in the names of a file's folders.
fn partitions(file: &Path) -> impl Iterator<Item = (String, Arc<[u8]>)> {
    file.parent().into_iter().flat_map(Path::components).filter_map(|folder| {
        let Component::Normal(name) = folder else { return None };
        let (key, value) = name.to_str()?.split_once('=')?;
        let value = if value.as_bytes() == NO_VALUE {
            Arc::default()
        } else {
            percent_decode(value.as_bytes()).collect()
        };
        Some((percent_decode(key.as_bytes()).decode_utf8_lossy().into_owned(), value))
    })
}

/// A file's layout, with text left as the dictionaries in which it is stored.
fn read_metadata(file: &File) -> io::Result<ArrowReaderMetadata> {
    let plain = ArrowReaderMetadata::load(file, ArrowReaderOptions::new().with_skip_arrow_metadata(true))?;
    let stored = plain.parquet_schema().root_schema().get_fields();
    let hinted = |(field, stored): (&FieldRef, &parquet::schema::types::TypePtr)| {
        let kind = match field.data_type() {
            text @ (DataType::Utf8 | DataType::Binary) => {
                DataType::Dictionary(DataType::UInt32.into(), text.clone().into())
            }
            // Spark's old timestamps are instants, and the file does not say so.
            DataType::Timestamp(..) if stored.get_physical_type() == Type::INT96 => {
                DataType::Timestamp(TimeUnit::Nanosecond, Some("UTC".into()))
            }
            other => other.clone(),
        };
        field.as_ref().clone().with_data_type(kind)
    };
    let schema = Schema::new(plain.schema().fields().iter().zip(stored).map(hinted).collect::<Vec<_>>());
    Ok(ArrowReaderMetadata::try_new(
        Arc::clone(plain.metadata()),
        ArrowReaderOptions::new().with_schema(schema.into()),
    )?)
}

/// Names the file in an error. The decoder can panic on a damaged one, which is an error too.
fn guarded<T>(path: &Path, decode: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let result = catch_unwind(AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(io::Error::other("its data are inconsistent")));
    result.map_err(|cause| match cause.kind() {
        io::ErrorKind::Other => {
            let name = quote(path.file_name().unwrap_or_default().as_encoded_bytes());
            refuse(format!("{name} cannot be read as Parquet ({cause}); write it again, compressed with Snappy, Zstandard, gzip or LZ4"))
        }
        _ => cause,
    })
}
