//! The names that a result may not take.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rustix::fs::Access;
use series::Series;
use store::Stat;
use store::format::{Content, recognise};

const HDF5_ENDINGS: &[&str] = &["h5", "hdf5", "hdf", "he5"];
/// With those of HDF5, the endings of files that may be simulation output even while they are empty.
const DATA_ENDINGS: &[&str] = &["bp", "bp3", "bp4", "bp5", "sst", "pmd", "nc", "sdf"];
/// With both of the above, the endings that promise a format. `txt` or `dat` may hold any.
const OTHER_ENDINGS: &[&str] = &[
    "csv", "tsv", "json", "jsonl", "npy", "npz", "parquet", "feather", "arrow", "pkl", "pickle",
    "mat", "root", "fits", "zarr", "vtk", "vti", "vtu", "xls", "xlsx", "ods", "toml", "png", "svg",
    "gif", "jpg", "jpeg", "tif", "tiff", "webp", "bmp", "pdf", "eps", "ps", "mp4", "webm", "avi",
    "mov", "gz", "bz2", "xz", "zst", "zip", "tar", "tgz",
];
/// How the binary formats start that opmd writes and may replace.
const OWN_SIGNATURES: &[&[u8]] = &[b"\x93NUMPY", b"PAR1", b"\x89PNG", b"GIF8"];
const HEAD_BYTES: u64 = 4096;

/// Fails if `path` promises another format than `format`, which is given as its usual ending, or if
/// a file of that name would cost the user data.
pub fn check_target(path: &Path, format: &str) -> Result<()> {
    refuse_loss(path)?;
    let ending = ending(path);
    let is_one_of = |endings: &[&str]| endings.contains(&ending.as_str());
    let fits = match format {
        "h5" => is_one_of(HDF5_ENDINGS),
        "json" => is_one_of(&["json", "jsonl"]),
        _ => ending == format,
    };
    if !fits && [HDF5_ENDINGS, DATA_ENDINGS, OTHER_ENDINGS].into_iter().any(is_one_of) {
        let hint = match format {
            _ if is_one_of(HDF5_ENDINGS) => ", or use opmd extract for HDF5",
            "txt" => ", or a table with .csv, .json, .npy or .parquet",
            _ => "",
        };
        bail!("{} would not hold a .{ending} file; end it with .{format}{hint}", path.display());
    }
    Ok(())
}

/// Fails if `path` is, or would become part of, simulation output, or is a read-only file.
pub(super) fn refuse_loss(path: &Path) -> Result<()> {
    let (name, existing) = (path.display(), Stat::of(path).ok());
    ensure!(existing.is_none_or(Stat::is_file), "{name} exists and is not a file");
    let real = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    ensure!(
        !is_bp_part(&real)
            && (existing.is_none() || !may_be_data(&real).with_context(|| name.to_string())?),
        "{name} looks like simulation output, which opmd never overwrites; choose another name"
    );
    // Renaming asks only for the folder's permission, and `access` refuses root nothing.
    let writable =
        |file: Stat| file.mode & 0o222 != 0 && rustix::fs::access(path, Access::WRITE_OK).is_ok();
    ensure!(existing.is_none_or(writable), "{name} is read-only; choose another name");
    Ok(())
}

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether a dataset of ADIOS2 has, or may yet get, a file at `path`.
fn is_bp_part(path: &Path) -> bool {
    let (Some(folder), Some(stem)) = (path.parent(), path.file_stem()) else { return false };
    let numbered = ending(path).parse::<u32>().is_ok();
    if ending(folder) == "dir" {
        return numbered && folder.file_stem() == Some(stem);
    }
    let named_as_part = numbered && ["data", "md", "mmd"].iter().any(|part| stem == *part)
        || ["md.idx", "profiling.json"].iter().any(|part| path.ends_with(part));
    named_as_part
        && (ending(folder).starts_with("bp") || Stat::of(bp::Part::Index.path(folder)).is_ok())
}

/// Whether an existing file is anything but text, a table or a picture. It need not be readable
/// as a series: its writer may still be running.
fn may_be_data(path: &Path) -> std::io::Result<bool> {
    if [HDF5_ENDINGS, DATA_ENDINGS].iter().any(|endings| endings.contains(&ending(path).as_str())) {
        return Ok(true);
    }
    let mut head = Vec::new();
    File::open(path)?.take(HEAD_BYTES).read_to_end(&mut head)?;
    if OWN_SIGNATURES.iter().any(|signature| head.starts_with(signature)) {
        return Ok(false);
    }
    Ok(match recognise(path) {
        Ok((Content::Text(_), _)) => {
            memchr::memmem::find(&head, b"basePath").is_some() || Series::open_file(path).is_ok()
        }
        Ok(_) => true,
        Err(_) => head.contains(&0),
    })
}
