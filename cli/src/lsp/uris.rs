//! `file:` URIs and paths.

use std::path::{Component, Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b':');

/// None for another scheme, such as that of a buffer which has never been saved.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    let path = percent_decode_str(uri.strip_prefix("file:")?).decode_utf8().ok()?;
    // What still starts with two slashes is a network share.
    let path = path.strip_prefix("//").filter(|rest| rest.starts_with('/')).unwrap_or(&path);
    let has_drive = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
    Some(normalised(Path::new(if has_drive { path.get(1..)? } else { path })))
}

pub fn from_path(path: &Path) -> Uri {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let lead = match () {
        () if path.starts_with("//") => "",
        () if path.starts_with('/') => "//",
        () => "///",
    };
    Uri(format!("file:{lead}{}", utf8_percent_encode(&path, ESCAPED)))
}

/// A path without `.` and `..`. Links are not followed, so that the editor gets back the paths that it knows.
pub fn normalised(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut path, part| {
        match part {
            Component::ParentDir => _ = path.pop(),
            part => path.push(part),
        }
        path
    })
}
