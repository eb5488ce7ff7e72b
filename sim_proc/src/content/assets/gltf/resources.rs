//! Loading the data that a glTF document refers to: its binary chunk, data URIs and other files.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::document::{GltfDocument, item, malformed};
use super::meshopt::CompressedView;
use crate::content::Invalid;
use crate::content::assets::file_reading::{read_file, resolve};

/// Where the files that a document names come from.
#[derive(Clone, Copy)]
pub(super) enum OtherFiles<'a> {
    None,
    Folder(&'a Path),
    /// A function that returns the bytes for a URI.
    Fetched(&'a dyn Fn(&str) -> Result<Vec<u8>, Invalid>),
}

/// A document's buffers, each of which is loaded when it is first needed.
pub(super) struct GltfResources<'a> {
    pub document: &'a GltfDocument,
    binary: Option<&'a [u8]>,
    files: OtherFiles<'a>,
    buffers: Vec<OnceCell<Vec<u8>>>,
    /// The contents of each compressed view.
    decompressed: Vec<OnceCell<Vec<u32>>>,
    bytes_left: Cell<u64>,
    sources: RefCell<Vec<PathBuf>>,
}

impl<'a> GltfResources<'a> {
    pub fn new(document: &'a GltfDocument, binary: Option<&'a [u8]>, files: OtherFiles<'a>, bytes_left: u64) -> Self {
        let buffers = vec![OnceCell::new(); document.buffers.len()];
        let decompressed = vec![OnceCell::new(); document.buffer_views.len()];
        Self {
            document,
            binary,
            files,
            buffers,
            decompressed,
            bytes_left: Cell::new(bytes_left),
            sources: RefCell::default(),
        }
    }

    /// Returns a second loader for the same files, whose reads don't count against this one's byte limit.
    pub fn fork(&self) -> Self {
        Self::new(self.document, self.binary, self.files, self.bytes_left.get())
    }

    /// Returns the files that were read.
    pub fn into_sources(self) -> Vec<PathBuf> {
        self.sources.into_inner()
    }

    /// Returns the bytes of a buffer view, and its stride if it has one.
    pub fn view(&self, index: usize) -> Result<(&[u8], Option<usize>), Invalid> {
        let view = item(&self.document.buffer_views, index, "bufferViews")?;
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&bytes| bytes > 0);
        let of_view = |error: Invalid| {
            Invalid::new("", format!("uses `bufferViews[{index}]`, which {}", error.problem), error.cure)
        };
        let slice = |buffer, start: u64, length| {
            let buffer = self.buffer(buffer)?;
            let end = start.checked_add(length).filter(|&end| end <= buffer.len() as u64);
            end.map(|end| &buffer[start as usize..end as usize])
                .ok_or_else(|| of_view(malformed("runs past its buffer")))
        };
        let Some(compressed) = CompressedView::of(view).map_err(of_view)? else {
            let start = view.byte_offset.map_or(0, |offset| offset.0);
            return Ok((slice(view.buffer.value(), start, view.byte_length.0)?, stride));
        };
        let words = match self.decompressed[index].get() {
            Some(words) => words,
            None => {
                let source = slice(compressed.buffer, compressed.byte_offset, compressed.byte_length)?;
                let words =
                    self.take_bytes(compressed.size()).and_then(|()| compressed.decode(source)).map_err(of_view)?;
                self.decompressed[index].get_or_init(|| words)
            }
        };
        Ok((&bytemuck::cast_slice(words)[..compressed.size() as usize], stride))
    }

    /// Returns how many more bytes the model may read or unpack.
    pub fn bytes_left(&self) -> u64 {
        self.bytes_left.get()
    }

    /// Counts bytes that are about to be made against the model's limit.
    pub fn take_bytes(&self, bytes: u64) -> Result<(), Invalid> {
        let left = self.bytes_left.get();
        let problem = || format!("unpacks to {bytes} bytes, and the limit leaves room for {left}");
        let left = left
            .checked_sub(bytes)
            .ok_or_else(|| Invalid::new("", problem(), "make the model smaller, or split it up"))?;
        self.bytes_left.set(left);
        Ok(())
    }

    fn buffer(&self, index: usize) -> Result<&[u8], Invalid> {
        let buffer = item(&self.document.buffers, index, "buffers")?;
        let bytes = match (&buffer.uri, self.binary) {
            (Some(uri), _) => match self.buffers[index].get() {
                Some(bytes) => bytes,
                None => self.fetch(uri).map(|bytes| self.buffers[index].get_or_init(|| bytes))?,
            },
            (None, Some(binary)) => binary,
            (None, None) => return Err(malformed(format!("uses `buffers[{index}]`, which has no `uri`"))),
        };
        let (has, needs) = (bytes.len() as u64, buffer.byte_length.0);
        if has < needs {
            let file = buffer.uri.as_ref().filter(|uri| !uri.starts_with("data:"));
            let name = file.map_or_else(|| format!("buffers[{index}]"), String::clone);
            let problem = format!("uses `{name}`, which is truncated: it has {has} of {needs} bytes");
            return Err(Invalid::new("", problem, "copy or export the model again"));
        }
        Ok(bytes)
    }

    /// Returns the bytes that a URI refers to. Nothing is fetched from the network.
    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>, Invalid> {
        if let Some(data) = uri.strip_prefix("data:") {
            return decode_data(data).ok_or_else(|| malformed("uses a data URI that is damaged"));
        }
        let embed = "export the model as one .glb, which holds all its data";
        let folder = match self.files {
            OtherFiles::Folder(folder) if !uri.contains("://") => folder,
            OtherFiles::Fetched(fetch) => {
                return fetch(uri).and_then(|bytes| self.take_bytes(bytes.len() as u64).map(|()| bytes));
            }
            _ => {
                return Err(Invalid::new(
                    "",
                    format!("needs `{uri:.200}`, which is not a file beside the model"),
                    embed,
                ));
            }
        };
        // Some exporters don't escape file names, so a per-cent sign may be literal.
        let (decoded, literal) = (resolve(folder, &percent_decode_str(uri).decode_utf8_lossy()), resolve(folder, uri));
        let path = if !decoded.exists() && literal.exists() { literal } else { decoded };
        let bytes = read_file(&path, self.bytes_left.get()).map_err(|error| error.named_by(""))?;
        self.bytes_left.update(|left| left - bytes.len() as u64);
        self.sources.borrow_mut().push(path);
        Ok(bytes)
    }
}

fn decode_data(uri: &str) -> Option<Vec<u8>> {
    let (kind, data) = uri.split_once(',')?;
    let data: Cow<'_, [u8]> = if data.contains('%') { percent_decode_str(data).into() } else { data.as_bytes().into() };
    if !kind.ends_with(";base64") {
        return Some(data.into_owned());
    }
    let padding = data.iter().rev().take_while(|&&byte| byte == b'=').count();
    STANDARD_NO_PAD.decode(&data[..data.len() - padding]).ok()
}
