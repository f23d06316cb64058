//! Buckets, and objects in temporary files. An object's path is `bucket/key`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufWriter, Seek};
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use tempfile::{NamedTempFile, TempDir, TempPath};

use super::multipart::Uploads;
use crate::world::lock;

pub struct Store {
    /// `None` when every bucket exists.
    buckets: Mutex<Option<BTreeSet<String>>>,
    objects: Mutex<BTreeMap<String, Arc<Object>>>,
    pub uploads: Mutex<Uploads>,
    folder: TempDir,
}

pub struct Object {
    file: TempPath,
    pub size: u64,
    pub modified: Timestamp,
    /// Unique to this object, not a digest of it.
    pub etag: String,
}

/// An object that is being written.
pub struct Draft(BufWriter<NamedTempFile>);

impl Store {
    pub fn new(buckets: Option<&[String]>) -> io::Result<Self> {
        Ok(Self {
            buckets: Mutex::new(buckets.map(|names| names.iter().cloned().collect())),
            objects: Mutex::default(),
            uploads: Mutex::default(),
            folder: TempDir::with_prefix("katachi-sandbox-")?,
        })
    }

    pub fn has_bucket(&self, name: &str) -> bool {
        lock(&self.buckets).as_ref().is_none_or(|buckets| buckets.contains(name))
    }

    pub fn create_bucket(&self, name: &str) {
        if let Some(buckets) = lock(&self.buckets).as_mut() {
            buckets.insert(name.to_owned());
        }
    }

    pub fn draft(&self) -> io::Result<Draft> {
        Ok(Draft(BufWriter::with_capacity(1 << 18, NamedTempFile::new_in(&self.folder)?)))
    }

    pub fn put(&self, path: String, object: Arc<Object>) {
        lock(&self.objects).insert(path, object);
    }

    pub fn get(&self, path: &str) -> Option<Arc<Object>> {
        lock(&self.objects).get(path).cloned()
    }

    pub fn delete(&self, path: &str) {
        lock(&self.objects).remove(path);
    }

    pub fn under(&self, prefix: &str) -> Vec<(String, Arc<Object>)> {
        let objects = lock(&self.objects);
        let matching =
            objects.range(prefix.to_owned()..).take_while(|(path, _)| path.starts_with(prefix));
        matching.map(|(path, object)| (path.clone(), object.clone())).collect()
    }

    pub fn paths(&self) -> Vec<String> {
        lock(&self.objects).keys().cloned().collect()
    }
}

impl Object {
    pub fn open(&self) -> io::Result<File> {
        File::open(&self.file)
    }
}

impl Draft {
    pub fn append(&mut self, mut source: impl io::Read) -> io::Result<u64> {
        io::copy(&mut source, &mut self.0)
    }

    pub fn finish(self, modified: Timestamp) -> io::Result<Arc<Object>> {
        let (mut file, path) = self.0.into_inner()?.into_parts();
        let etag =
            format!("\"{}\"", &blake3::hash(path.as_os_str().as_encoded_bytes()).to_hex()[..32]);
        Ok(Arc::new(Object { size: file.stream_position()?, file: path, modified, etag }))
    }
}

impl io::Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
