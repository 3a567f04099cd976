//! Writes made-up courses as the files that a user would have.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use engagement_core::Progress;
use engagement_core::simulate::{NAME, Simulation};
use engagement_io::{Output, export_course};

use crate::Error;
use crate::cohort::folders;

/// Each file that is written, and something near its top that only a simulated one has.
const MARKS: [(&str, &str); 4] = [
    ("log.csv", NAME),
    ("discussion.csv", "created,subject,message,messageformat,privatereplyto\n"),
    ("roster.csv", "grade,at_risk,style\n"),
    ("course.toml", NAME),
];

/// Writes a Moodle log, a forum export, a roster and a course file into `folder`, or into a folder each for several cohorts, and
/// returns the paths. It replaces the files of an earlier simulation, but no others.
///
/// # Errors
///
/// If a setting is impossible, a file cannot be written or is not from a simulation, or `progress` cancels.
pub fn write_simulation(
    simulation: &Simulation,
    folder: &Path,
    progress: Progress<'_>,
) -> Result<Vec<PathBuf>, Error> {
    let courses = simulation.run()?;
    let places = folders(courses.iter().map(|course| course.settings().name.as_deref().unwrap_or(NAME)));
    for (path, mark) in
        places.iter().flat_map(|place| MARKS.map(|(name, mark)| (folder.join(place).join(name), mark)))
    {
        let mut top = Vec::new();
        let is_readable = File::open(&path).and_then(|file| file.take(1 << 16).read_to_end(&mut top)).is_ok();
        if path.exists() && !(is_readable && String::from_utf8_lossy(&top).contains(mark)) {
            return Err(Error::NotSimulated(path));
        }
    }
    let mut output = Output::create(folder, [])?;
    for (done, (course, place)) in (0..).zip(courses.iter().zip(&places)) {
        progress.report("Writing the courses", done, courses.len() as u64)?;
        export_course(
            &mut output,
            place,
            course,
            &format!("This course is made up, from the seed {}.", simulation.seed),
        )?;
    }
    Ok(output.commit()?)
}
