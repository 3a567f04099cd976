//! Hands a log's rows out to the threads that scan them.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use engagement_core::Progress;
use rayon::prelude::*;

use super::export::Export;
use super::layout::Layout;
use super::scan::Scanner;
use super::scanned::{MOST_DATES, Scanned};
use super::times::{self, Part};
use crate::read::{Chunk, Chunks, Records, Sheet};
use crate::{Error, ErrorKind};

/// What is left of an export.
pub(super) struct Feed {
    source: Mutex<Source>,
    layout: Layout,
    /// One for each of the export's scanners.
    workers: Vec<Worker>,
    /// The line on which the next part begins.
    line: u64,
}

enum Source {
    Text(Chunks),
    /// With the number of slices that have been handed out.
    #[cfg(feature = "parquet")]
    Parquet(crate::read::parquet::Dataset, usize),
}

/// What a thread keeps between one part and the next.
struct Worker {
    chunk: Chunk,
    records: Records,
    #[cfg(feature = "parquet")]
    memo: super::columnar::Memo,
}

/// Why a thread stopped scanning early.
enum Stop {
    Failed(io::Error),
    Refused(Error),
}

impl Feed {
    pub(super) fn new(path: &Path, sheet: Sheet, layout: Layout, scanners: usize) -> Result<Self, Error> {
        let worker = |_| Worker {
            chunk: Chunk::default(),
            records: Records::new(sheet.header.separator),
            #[cfg(feature = "parquet")]
            memo: Default::default(),
        };
        let workers = (0..scanners).map(worker).collect();
        let source = match sheet.header.container {
            #[cfg(feature = "parquet")]
            crate::Container::Parquet => {
                crate::read::parquet::Dataset::open(path).map(|dataset| Source::Parquet(dataset, 0))
            }
            _ => io::Result::Ok(Source::Text(sheet.chunks)),
        };
        let source = Mutex::new(source.map_err(|cause| Error::reading(path, &cause))?);
        Ok(Self { source, layout, workers, line: sheet.first_line })
    }

    /// Has every thread scan until the export has about `rows` more rows. It returns whether more may be left.
    pub(super) fn advance(
        &mut self,
        export: &mut Export<'_>,
        rows: usize,
        progress: Progress<'_>,
    ) -> Result<bool, Error> {
        let (path, taken, is_over) = (export.path, AtomicUsize::new(0), AtomicBool::new(false));
        let report = |(done, total)| {
            let cancelled = |cancelled| Stop::Refused(Error::new(ErrorKind::Cancelled, path, cancelled));
            progress.report("Reading the log", done, total).map_err(cancelled)
        };
        let work = |(scanner, (own, worker)): (usize, (&mut Scanner, &mut Worker))| {
            let mut parts = Vec::new();
            while taken.load(Ordering::Relaxed) < rows && !is_over.load(Ordering::Relaxed) {
                let source = self.source.lock().unwrap_or_else(PoisonError::into_inner);
                let stop = match worker.scan(source, own, &self.layout, report) {
                    Ok(_) if own.days.iter().len() > MOST_DATES => {
                        Some(Stop::Refused(times::too_many_dates(path)))
                    }
                    Ok(Some(scanned)) => {
                        taken.fetch_add(
                            scanned.rows.len() + scanned.unreadable_rows as usize,
                            Ordering::Relaxed,
                        );
                        parts.push(Part { scanner, scanned, ..Part::default() });
                        continue;
                    }
                    ended => ended.err(),
                };
                is_over.store(true, Ordering::Relaxed);
                return (parts, stop);
            }
            (parts, None)
        };
        let threads = export.scanners.par_iter_mut().zip(&mut self.workers).enumerate();
        let (parts, stops): (Vec<Vec<Part>>, Vec<Option<Stop>>) = threads.map(work).unzip();

        let mut parts: Vec<Part> = parts.into_iter().flatten().collect();
        parts.sort_unstable_by_key(|part| part.scanned.number);
        for part in &mut parts {
            part.first_line = self.line;
            self.line += part.scanned.lines;
        }
        export.parts.append(&mut parts);
        match stops.into_iter().flatten().next() {
            Some(Stop::Failed(cause)) => Err(Sheet::failure(path, &cause, self.line)),
            Some(Stop::Refused(error)) => Err(error),
            None => Ok(!is_over.into_inner()),
        }
    }
}

impl Worker {
    /// Takes the next rows, if there are any, and lets go of the source before it scans them.
    fn scan(
        &mut self,
        mut source: MutexGuard<'_, Source>,
        scanner: &mut Scanner,
        layout: &Layout,
        report: impl Fn((u64, u64)) -> Result<(), Stop>,
    ) -> Result<Option<Scanned>, Stop> {
        match &mut *source {
            Source::Text(chunks) => {
                let Some(number) = chunks.next(&mut self.chunk).map_err(Stop::Failed)? else {
                    return Ok(None);
                };
                report(chunks.progress())?;
                drop(source);
                Ok(Some(scanner.scan(layout, &mut self.records, &self.chunk, number)))
            }
            #[cfg(feature = "parquet")]
            Source::Parquet(dataset, handed_out) => {
                let Some(slice) = dataset.next().map_err(Stop::Failed)? else { return Ok(None) };
                report(dataset.progress())?;
                let number = std::mem::replace(handed_out, *handed_out + 1);
                drop(source);
                self.memo.scan(scanner, layout, &slice, number).map(Some).map_err(Stop::Failed)
            }
        }
    }
}
