//! The four columns of a LeRobot Parquet file that tell of the arm's motion.

use std::path::Path;

use parquet::{
    basic::Compression,
    column::reader::{ColumnReader, ColumnReaderImpl},
    data_type::DataType,
    errors::ParquetError,
    file::reader::{FileReader, RowGroupReader, SerializedFileReader},
};

use crate::{
    base::document::{InputError, files},
    tasks::dynamics::log::require_few_rows,
};

const MOST_MOTORS: usize = 32;
/// What one column of one row group may take up once it is unpacked.
const MAX_COLUMN_BYTES: i64 = 128 << 20;

pub(super) struct Frame {
    pub episode: i64,
    pub timestamp: f64,
    pub action: Vec<f64>,
    pub state: Vec<f64>,
}

/// Adds a file's frames to those that have been read.
pub(super) fn read(path: &Path, frames: &mut Vec<Frame>) -> Result<(), InputError> {
    let refuse = |error: ParquetError| {
        let problem = format!("it cannot be read as LeRobot's episodes: {}", error.to_string().escape_debug());
        InputError::new(problem, "give a file from the data set's folder `data`").at(path.display().to_string())
    };
    let file = SerializedFileReader::new(files::open(path)?).map_err(refuse)?;
    for index in 0..file.num_row_groups() {
        let mut packings = file.metadata().row_group(index).columns().iter().map(|column| column.compression());
        if !packings.all(|packing| matches!(packing, Compression::SNAPPY | Compression::UNCOMPRESSED)) {
            let remedy = "save it again with Snappy, which is what LeRobot uses";
            return Err(
                InputError::new("it is packed with something other than Snappy", remedy).at(path.display().to_string())
            );
        }
        let count = usize::try_from(file.metadata().row_group(index).num_rows()).unwrap_or(usize::MAX);
        require_few_rows(frames.len().saturating_add(count), path)?;
        frames.extend(file.get_row_group(index).and_then(|group| frames_in(&*group, count)).map_err(refuse)?);
    }
    Ok(())
}

fn frames_in(group: &dyn RowGroupReader, count: usize) -> Result<Vec<Frame>, ParquetError> {
    if count == 0 {
        return Ok(Vec::new());
    }
    let column = |name| numbers_in(group, name, count);
    let (actions, states) = (column("action")?, column("observation.state")?);
    let (episodes, timestamps) = (column("episode_index")?, column("timestamp")?);
    let row_of = |lists: &[f64], row: usize| lists[row * lists.len() / count..(row + 1) * lists.len() / count].to_vec();
    let frame = |row: usize| Frame {
        episode: episodes[row] as i64,
        timestamp: timestamps[row],
        action: row_of(&actions, row),
        state: row_of(&states, row),
    };
    Ok((0..count).map(frame).collect())
}

/// All the numbers of a column, which has equally many in each of its `count` rows.
fn numbers_in(group: &dyn RowGroupReader, name: &str, count: usize) -> Result<Vec<f64>, ParquetError> {
    let flaw = |flaw: &str| ParquetError::General(format!("the column `{name}` {flaw}"));
    let mut columns = group.metadata().columns().iter().enumerate();
    let (index, facts) = columns
        .find(|(_, facts)| facts.column_path().parts().first().is_some_and(|first| first == name))
        .ok_or_else(|| flaw("is missing"))?;
    if facts.num_values() > (count * MOST_MOTORS) as i64 || facts.uncompressed_size() > MAX_COLUMN_BYTES {
        return Err(flaw(&format!("is larger than the limit of {MOST_MOTORS} motors")));
    }
    // The crate takes these on trust, and panics if they are negative.
    if facts.dictionary_page_offset().unwrap_or(facts.data_page_offset()) < 0 || facts.compressed_size() < 0 {
        return Err(flaw("is damaged"));
    }
    let (numbers, lengths): (Vec<f64>, _) = match group.get_column_reader(index)? {
        ColumnReader::FloatColumnReader(reader) => values_of(reader, count, f64::from)?,
        ColumnReader::DoubleColumnReader(reader) => values_of(reader, count, f64::from)?,
        ColumnReader::Int32ColumnReader(reader) => values_of(reader, count, f64::from)?,
        ColumnReader::Int64ColumnReader(reader) => values_of(reader, count, |number| number as f64)?,
        _ => return Err(flaw("does not hold numbers")),
    };
    let width = lengths.first().copied().unwrap_or(1);
    let is_whole = numbers.len() == width * count && lengths.iter().all(|&length| length == width);
    if !is_whole || !numbers.iter().all(|number| number.is_finite()) {
        return Err(flaw("has gaps"));
    }
    Ok(numbers)
}

/// The values, and the length of each row's list if the column has lists.
fn values_of<Kind: DataType>(
    mut reader: ColumnReaderImpl<Kind>,
    count: usize,
    as_number: impl Fn(Kind::T) -> f64,
) -> Result<(Vec<f64>, Vec<usize>), ParquetError> {
    let (mut values, mut repetitions) = (Vec::new(), Vec::new());
    reader.read_records(count, Some(&mut Vec::new()), Some(&mut repetitions), &mut values)?;
    // A repetition level of 0 starts a new row.
    let lengths = repetitions.chunk_by(|_, &next| next != 0).map(<[i16]>::len).collect();
    Ok((values.into_iter().map(as_number).collect(), lengths))
}
