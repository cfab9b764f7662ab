//! Several named files as one input: each is a marker, its name, a line end and its bytes.

use keel_core::base::NamedBytes;

const MARKER: &[u8] = b"\n=== ";

pub fn join(files: &[NamedBytes]) -> Vec<u8> {
    files.iter().flat_map(|file| [MARKER, file.name.as_bytes(), b"\n", &file.bytes]).collect::<Vec<_>>().concat()
}

pub fn split(input: &[u8]) -> Vec<NamedBytes> {
    let starts: Vec<_> = memchr::memmem::find_iter(input, MARKER).chain([input.len()]).collect();
    let file = |bounds: &[usize]| {
        let piece = &input[bounds[0] + MARKER.len()..bounds[1]];
        let (name, bytes) = piece.split_at(memchr::memchr(b'\n', piece)?);
        Some(NamedBytes::new(String::from_utf8_lossy(name), &bytes[1..]))
    };
    starts.windows(2).filter_map(file).collect()
}
