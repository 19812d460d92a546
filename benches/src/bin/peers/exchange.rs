//! Arrays to and from the Python driver, as `.npy` files in a folder, and timing by its rule.

use std::error::Error;
use std::hint::black_box;
use std::path::PathBuf;

use cpu_time::ProcessTime;
use ndarray::{Array, Dimension, arr0};
use ndarray_npy::{ReadableElement, WriteNpyExt, read_npy, write_npy};

pub(crate) type Outcome<T = ()> = Result<T, Box<dyn Error>>;

pub(crate) struct Exchange(PathBuf);

impl Exchange {
    /// The task and the folder named on the command line.
    pub(crate) fn from_arguments() -> Outcome<(String, Self)> {
        let mut arguments = std::env::args().skip(1);
        let (task, folder) = arguments.next().zip(arguments.next()).ok_or("usage: TASK FOLDER")?;
        Ok((task, Self(folder.into())))
    }

    pub(crate) fn read<A: ReadableElement, D: Dimension>(
        &self,
        name: &str,
    ) -> Outcome<Array<A, D>> {
        Ok(read_npy(self.0.join(format!("in-{name}.npy")))?)
    }

    pub(crate) fn number(&self, name: &str) -> Outcome<f64> {
        Ok(self.read::<f64, ndarray::Ix0>(name)?.into_scalar())
    }

    pub(crate) fn write(&self, name: &str, array: &impl WriteNpyExt) -> Outcome {
        Ok(write_npy(self.0.join(format!("out-{name}.npy")), array)?)
    }

    /// Repeats `work` until the driver's budget is spent, writes its least CPU time in seconds
    /// under `name`, and returns its last result.
    pub(crate) fn time<T>(&self, name: &str, mut work: impl FnMut() -> T) -> Outcome<T> {
        let (budget, began) = (self.number("budget")?, ProcessTime::now());
        let mut least = f64::INFINITY;
        loop {
            let start = ProcessTime::now();
            let result = black_box(work());
            least = least.min(start.elapsed().as_secs_f64());
            if began.elapsed().as_secs_f64() >= budget {
                self.write(name, &arr0(least))?;
                return Ok(result);
            }
        }
    }
}
