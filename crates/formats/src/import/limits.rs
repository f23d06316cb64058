//! How much an import will read. `docs/importing.md` states the same figures.

use std::cell::Cell;
use std::io::{self, Read};
use std::rc::Rc;

use katachi_api::{Text, message};

use crate::reason::refuse;

pub(super) const MAX_RECORD_BYTES: u64 = 8_000_000;
pub(super) const RECORD_TOO_LARGE: Text = Text {
    en: "the record is over the limit of 8 MB",
    ja: "レコードが上限の 8 MB を超えています",
};
pub(super) const MAX_COLUMNS: usize = 16_384;

pub(super) const TOO_MANY_COLUMNS: Text = Text {
    en: "it is over the limit of 16,384 columns",
    ja: "列の数が上限の16,384を超えています",
};
const MAX_FILE_BYTES: u64 = 16_000_000_000;
/// Prose packs to about a quarter of its size, and markup to a twentieth at best.
const MAX_PACKING_RATIO: u64 = 100;
const ALWAYS_UNPACKED_BYTES: u64 = 100_000_000;

/// The bytes read from one file, and those unpacked from it through however many layers.
#[derive(Clone, Default)]
pub(super) struct Unpacking(Rc<(Cell<u64>, Cell<u64>)>);

impl Unpacking {
    pub fn add_packed(&self, bytes: u64) -> io::Result<()> {
        self.0.0.update(|packed| packed + bytes);
        self.check()
    }

    pub fn packed<R: Read>(&self, reader: R) -> impl Read + use<R> {
        let this = self.clone();
        Counted(reader, move |bytes| this.add_packed(bytes))
    }

    pub fn unpacked<R: Read>(&self, reader: R) -> impl Read + use<R> {
        let this = self.clone();
        Counted(reader, move |bytes| {
            this.0.1.update(|unpacked| unpacked + bytes);
            this.check()
        })
    }

    pub fn check(&self) -> io::Result<()> {
        let (packed, unpacked) = (self.0.0.get(), self.0.1.get());
        if packed.max(unpacked) > MAX_FILE_BYTES {
            Err(refuse(message!("it is over the limit of 16 GB", "上限の 16 GB を超えています")))
        } else if unpacked > ALWAYS_UNPACKED_BYTES.max(packed * MAX_PACKING_RATIO) {
            Err(refuse(message!(
                "it unpacks to over the limit of 100 times its size",
                "展開後の大きさが、上限である元の100倍を超えています"
            )))
        } else {
            Ok(())
        }
    }
}

/// Stops a parser that would buffer one record without end.
#[derive(Clone, Default)]
pub(super) struct RecordMeter(Rc<Cell<u64>>);

impl RecordMeter {
    /// Goes under a buffer of the default size, whose contents it allows for.
    pub fn watch<R: Read>(&self, reader: R) -> impl Read + use<R> {
        let read = self.0.clone();
        Counted(reader, move |bytes| {
            if read.replace(read.get() + bytes) > MAX_RECORD_BYTES {
                return Err(refuse(RECORD_TOO_LARGE));
            }
            Ok(())
        })
    }

    pub fn start_record(&self) {
        self.0.set(0);
    }
}

struct Counted<R, F>(R, F);

impl<R: Read, F: FnMut(u64) -> io::Result<()>> Read for Counted<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        (self.1)(read as u64)?;
        Ok(read)
    }
}
