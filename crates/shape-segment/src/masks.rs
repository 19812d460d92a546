//! From a flawed mask or a probability map to the whole silhouette.

use std::sync::Arc;

use levelset_dct::{Border, Pose, signed_distance};
use ndarray::{Array2, ArrayView2, Zip};

use crate::canvas::Canvas;
use crate::completion::Completion;
use crate::damage::Damage;
use crate::found::Outline;
use crate::hypotheses::{Finish, Finished, Scene};
use crate::latent_fit::Fitter;
use crate::placing::{in_input, on_image};
use crate::scan::{Match, Reach};
use crate::{Error, Found, Method, Model, SearchOptions, tune};

/// Around a pose that is nearly right.
const NEAR: Reach = Reach { steps: 2, stride: 1, scales: [0.9, 1.11], sizes: 5, rough: false };
/// Around the pose of what shows, when a third of the object may be missing or false.
const FAR: Reach = Reach { steps: 5, stride: 1, scales: [0.72, 1.5], sizes: 11, rough: true };
/// The same, for every orientation.
const TURNED: Reach = Reach { steps: 2, stride: 2, scales: [0.9, 1.3], sizes: 4, rough: true };

impl Model {
    /// Restores the missing parts of a mask and drops its false blobs, without being told where they
    /// are. A mask that is a plausible shape of the class is returned as it is.
    ///
    /// # Errors
    /// The mask is empty, full or has no pixels, or an option is out of range.
    pub fn repair(&self, mask: ArrayView2<'_, bool>, options: &SearchOptions) -> Result<Found, Error> {
        Pose::of_mask(mask, 1.0)?;
        self.explain(mask, options)
    }

    /// [`repair`](Self::repair) for each pixel's probability of being object, in which 0.5 is unknown.
    /// The model decides where the map is unsure.
    ///
    /// # Errors
    /// A value is NaN or outside 0 to 1, none is above one half, or an option is out of range.
    pub fn complete(&self, probabilities: ArrayView2<'_, f32>, options: &SearchOptions) -> Result<Found, Error> {
        match probabilities.indexed_iter().find(|(_, value)| !(0.0..=1.0).contains(*value)) {
            Some(((row, column), &value)) => Err(Error::Probability { row, column, value }),
            None => self.explain(probabilities, options),
        }
    }

    fn explain<T: Copy + Into<f32> + Sync>(&self, input: ArrayView2<'_, T>, options: &SearchOptions) -> Result<Found, Error> {
        options.check()?;
        let canvas = Canvas::new(input, self.basis.frame())?;
        let search = Search { model: self, canvas: &canvas, allowed: None };
        let Explanation { completion, damage, matches, repaired } = match options.method {
            Method::Refined => search.run()?,
            Method::Paper => search.as_sound(&canvas.shown)?,
        };
        let damage = repaired.then_some((&damage, &completion.pose));
        let known = search.known(damage)?;
        let (start, latent) = match options.method {
            Method::Refined => (completion.pose, self.latent_of(matches[0].example)),
            Method::Paper => (canvas.shown, self.central_latent()),
        };
        let evidence = known.mapv(|probability| 6.0 * (probability - 0.5));
        let fitter = Fitter::new(self, evidence.view(), beyond(), &start)?;

        let erased = damage.map(|(damage, pose)| damage.erased(input, &in_input(&canvas.window, pose), tune("rf", 2.0) as f32));
        let erased = erased.transpose()?;
        let finish = |level_set: ArrayView2<'_, f32>, pose: &Pose| {
            let levels = on_image(level_set, &in_input(&canvas.window, pose), OUTSIDE, input.dim())?;
            let mask = match &erased {
                Some(erased) => Zip::from(erased).and(&levels).map_collect(|&known, &level| decide(known, level)),
                None => Zip::from(input).and(&levels).map_collect(|&shown, &level| decide(shown.into(), level)),
            };
            let (area, filled) = Zip::from(&mask).and(input).fold((0_u32, 0_u32), |(area, filled), &inside, &shown| {
                (area + u32::from(inside), filled + u32::from(inside && shown.into() < 0.51))
            });
            Ok(Finished {
                outline: Outline::Pixels(Arc::new(mask)),
                working: search.filled(known.view(), level_set, pose)?,
                filled_share: f64::from(filled) / f64::from(area.max(1)),
            })
        };
        let finish: Finish<'_> = &finish;
        let mut best = finish(completion.joined()?.view(), &completion.pose)?;
        if repaired && tune("pure", 0.0) > 0.0 { let w = tune("pure", 0.0) as f32; best.working = Zip::from(&known).and(&on_image(completion.level_set.view(), &completion.pose, OUTSIDE, known.dim())?).map_collect(|&p, &l| (p - 0.5) * 2.0 + w * l > 0.0); }
        if tune("debug", 0.0) > 0.0 { eprintln!("after {:.2} {:.2}", damage.map_or(0.0, |d| d.0.severity), self.calibration.surprise(completion.misfit)); }
        let ideal = evidence.fold(0.0, |sum, &value| sum + value.max(0.0)) / 3.0;
        let shortfalls = (best.filled_share > tune("fsh", 0.05)).then(|| {
            let mut shortfalls = vec![f32::INFINITY; self.scores.nrows()];
            matches.iter().for_each(|found| shortfalls[found.example] = (ideal - found.score).max(0.02 * ideal));
            shortfalls
        });
        let scene = Scene {
            window: canvas.window,
            size: input.dim(),
            fitter: &fitter,
            latent,
            orientation: completion.pose,
            best,
            finish,
            confidence: self.calibration.confidence(completion.misfit) * if repaired { f64::from(-tune("cd", 0.3) as f32 * damage.map_or(0.0, |d| d.0.severity)).exp() } else { 1.0 },
            shortfalls,
            resemblance: None,
        };
        self.hypotheses(scene, options)
    }
}

/// Any level that is clearly outside a shape.
const OUTSIDE: Border = Border::Constant(-4.0);

fn beyond() -> f32 { tune("beyond", -0.3) as f32 }

/// The model overturns a pixel only where the input is less sure than 3 to 1.
fn decide(probability: f32, level: f32) -> bool {
    probability + 0.25 * (level / 2.0).clamp(-1.0, 1.0) > 0.502
}

impl Damage {
    /// What is known of an image once the damage is made unknown, with the background up to `reach`
    /// cells from a missing part. Any object beyond the grid is damage.
    fn erased<T: Copy + Into<f32>>(&self, image: ArrayView2<'_, T>, pose: &Pose, reach: f32) -> Result<Array2<f32>, Error> {
        let missing = on_image(self.missing.view(), pose, Border::Constant(-1e3), image.dim())?;
        let mut known = on_image(self.extra.view(), pose, Border::Constant(1.0), image.dim())?;
        let (dil, dm) = (tune("dil", 1.0) as f32, tune("dm", 1.0) as f32);
        Zip::from(&mut known).and(image).and(&missing).for_each(|known, &shown, &missing| {
            let shown = shown.into();
            *known = if *known > -dil && (shown > 0.5 || *known < 0.9) || missing > -if shown < 0.5 { reach } else { dm } { 0.5 } else { shown };
        });
        Ok(known)
    }
}

/// One way to read a canvas.
pub(crate) struct Explanation {
    pub completion: Completion,
    pub damage: Damage,
    /// Every example's best pose, best first.
    matches: Vec<Match>,
    /// Whether the damage is taken to be real.
    repaired: bool,
}

pub(crate) struct Search<'a> {
    pub model: &'a Model,
    pub canvas: &'a Canvas,
    /// Whether each example may be used. `None` for all.
    pub allowed: Option<&'a [bool]>,
}

impl Search<'_> {
    fn run(&self) -> Result<Explanation, Error> {
        let (model, shown) = (self.model, &self.canvas.shown);
        let calibration = &model.calibration;
        let mut best = self.as_sound(shown)?;
        if model.aligned || calibration.surprise(best.completion.misfit) > tune("poor", 0.5) as f32 {
            let (mut turned, shortfall) = self.turn(shown)?;
            if let (Some(&best), true) = (turned.first(), tune("flip", 0.0) > 0.0) { turned.push(Pose { mirrored: !best.mirrored, ..best }) }
            if tune("debug", 0.0) > 0.0 { eprintln!("turn {shortfall:.2} {:.2}", calibration.turn); }
            if model.aligned || shortfall < calibration.turn * if model.readout.is_some() { 0.9 } else { tune("tn", 1.1) as f32 } {
                let tried = turned.iter().map(|pose| self.as_sound(pose)).collect::<Result<Vec<_>, _>>()?;
                let tried = tried.into_iter().min_by(|a, b| a.completion.misfit.total_cmp(&b.completion.misfit));
                let is_better = |turned: &Explanation| turned.completion.misfit < best.completion.misfit * if model.aligned { 1.0 } else { tune("margin", 0.85) as f32 }
                    && (model.aligned || calibration.surprise(turned.completion.misfit) < tune("ts", 2.0) as f32 || shortfall < calibration.turn.powi(3));
                if let Some(turned) = tried.filter(is_better) { best = turned }
            }
        }
        if tune("debug", 0.0) > 0.0 { eprintln!("sev {:.2} {:.2} {:.2}", best.damage.severity, calibration.severity, calibration.surprise(best.completion.misfit)); }
        if calibration.is_damage(best.damage.severity / if self.is_marked() { tune("hs", 8.0) as f32 } else { 1.0 }) {
            let Pose { angle, mirrored, .. } = best.completion.pose;
            let repaired = self.as_damaged(&Pose { angle, mirrored, ..*shown })?;
            let plausible = calibration.surprise(repaired.completion.misfit) < tune("pl", 2.1) as f32 && calibration.is_damage(repaired.damage.severity);
            if plausible || best.damage.severity > 0.3 { return Ok(repaired) }
        }
        let known = self.canvas.probabilities.view();
        if self.has_unknown() {
            for _ in 0..tune("hr", 2.0) as usize {
 best.completion = Completion { misfit: best.completion.misfit, ..self.complete(known, &best.completion, &best.matches, tune("k2", 32.0) as usize, tune("st2", 1.5))? }; }
        }
        Ok(best)
    }

    /// The likeliest orientations, and by how much the best falls short of explaining the canvas,
    /// over how much the orientation of `around` does.
    pub(crate) fn turn(&self, around: &Pose) -> Result<(Vec<Pose>, f32), Error> {
        let turned_reach = Reach { steps: tune("tst", 2.0) as usize, ..TURNED };
        let evidence = self.canvas.probabilities.mapv(|probability| 2.0 * probability - 1.0);
        let ideal = evidence.fold(0.0, |sum, &value| sum + value.max(0.0));
        let shortfall = |found: &Match| (ideal - found.score).max(0.02 * ideal);
        let peaks = self.model.templates.scan_orientations(evidence.view(), beyond(), around, &turned_reach, self.allowed)?;
        let least = peaks.first().map_or(ideal, shortfall);
        let close = peaks.iter().take(tune("no", 3.0) as usize).filter(|found| shortfall(found) < tune("close", 1.3) as f32 * least);
        let turned = close.map(|found| Pose { angle: found.pose.angle, mirrored: found.pose.mirrored, ..*around }).collect();
        Ok((turned, least / shortfall(&self.scan(evidence.view(), around, &turned_reach)?[0])))
    }

    fn is_marked(&self) -> bool {
        self.canvas.probabilities.iter().filter(|&&p| (p - 0.5).abs() < 0.01).count() as f64 > 0.05 * self.canvas.area
    }

    fn has_unknown(&self) -> bool {
        let probabilities = &self.canvas.probabilities;
        // Shrinking blurs every contour, but leaves no unsure block.
        probabilities.windows((3, 3)).into_iter().step_by(2).any(|block| block.iter().all(|p| (p - 0.5).abs() < 0.25))
    }

    /// Takes the canvas at its word, in the orientation of `around`.
    pub(crate) fn as_sound(&self, around: &Pose) -> Result<Explanation, Error> {
        let known = self.canvas.probabilities.view();
        let evidence = known.mapv(|probability| 2.0 * probability - 1.0);
        let around = if self.has_unknown() { self.scan(evidence.view(), around, &FAR)?[0].pose } else { *around };
        let matches = self.scan(evidence.view(), &around, &NEAR)?;
        let blend = self.model.blend(first(&matches, 6))?;
        let completion = self.complete(known, &blend, &matches, tune("k1", 10.0) as usize, tune("st1", 1.5))?;
        Ok(Explanation { damage: Damage::find(self.canvas, &completion)?, completion, matches, repaired: false })
    }

    /// Takes the canvas to lack parts and to have false ones.
    fn as_damaged(&self, around: &Pose) -> Result<Explanation, Error> {
        let evidence = self.sceptical_evidence(tune("bg", 0.1), tune("edge", 1.5), tune("cw", 2.5))?;
        let judge = self.sceptical_evidence(tune("jbg", 0.1), tune("jedge", 3.0), tune("jcw", 1.0))?;
        let ideal = judge.fold(0.0, |sum, &value| sum + value.max(0.0));
        let far = Reach { steps: tune("fs", 5.0) as usize, stride: tune("fst", 1.0) as usize, scales: [tune("flo", 0.72), tune("fhi", 1.5)], ..FAR };
        let rough = self.scan(evidence.view(), around, &far)?;
        let mut starts: Vec<Pose> = Vec::new();
        let radius = self.model.basis.frame().radius;
        for found in &rough {
            let apart = |p: &Pose| (p.x - found.pose.x).hypot(p.y - found.pose.y) / (radius * p.scale) + (p.scale / found.pose.scale).ln().abs() > tune("apart", 0.25);
            if starts.len() < tune("starts", 3.0) as usize && starts.iter().all(apart) { starts.push(found.pose) }
        }
        let round = |last: Explanation, rescan: bool, count: usize, stiffness: f64| -> Result<Explanation, Error> {
            let known = self.known(Some((&last.damage, &last.completion.pose)))?;
            let matches = if rescan {
                let keep = tune("keep", 0.0) as f32;
                let evidence = Zip::from(&known).and(&evidence).map_collect(|&p, &e| if p == 0.5 { keep * e } else { 2.0 * p - 1.0 });
                self.scan(evidence.view(), &last.completion.pose, &NEAR)?
            } else { last.matches };
            let completion = self.complete(known.view(), &last.completion, &matches, count, stiffness)?;
            Ok(Explanation { damage: Damage::find(self.canvas, &completion)?, completion, matches, repaired: true })
        };
        let mut best: Option<(f32, Explanation)> = None;
        for start in starts {
            let matches = self.scan(evidence.view(), &start, &NEAR)?;
            let completion = self.model.blend(first(&matches, tune("kb", 8.0) as usize))?;
            let damage = Damage::find(self.canvas, &completion)?;
            let tried = round(Explanation { completion, damage, matches, repaired: true }, tune("rescan", 0.0) > 0.0, tune("k0", 5.0) as usize, tune("st3", 4.0))?;
            let levels = on_image(tried.completion.level_set.view(), &tried.completion.pose, OUTSIDE, judge.dim())?;
            let score = Zip::from(&judge).and(&levels).fold(0.0, |sum, &e, &level| if level > 0.0 { sum + e } else { sum });
            let cost = tune("cm", 0.1) as f32 * tried.completion.misfit.ln() - score / ideal;
            if best.as_ref().is_none_or(|best| cost < best.0) { best = Some((cost, tried)) }
        }
        let mut best = best.expect("one start").1;
        for _ in 0..tune("rounds", 2.0) as usize {
            best = round(best, true, tune("k3", 14.0) as usize, tune("st4", 2.0))?;
        }
        if tune("last", 0.0) > 0.0 {
            let known = best.damage.erased(self.canvas.probabilities.view(), &best.completion.pose, tune("lr", 2.0) as f32)?;
            let completion = self.complete(known.view(), &best.completion, &best.matches, tune("last", 0.0) as usize, tune("ls4", 1.0))?;
            best = Explanation { damage: Damage::find(self.canvas, &completion)?, completion, ..best };
        }
        Ok(best)
    }

    /// Evidence that trusts the object's pixels more than the background's, and contours most.
    fn sceptical_evidence(&self, bg: f64, edge: f64, cw: f64) -> Result<Array2<f32>, Error> {
        let probabilities = &self.canvas.probabilities;
        let distances = signed_distance::<f32, _>(probabilities.mapv(|p| p > 0.51).view()).unwrap_or_else(|_| Array2::zeros(probabilities.dim()));
        let width = (cw * self.canvas.shown.scale) as f32;
        let (bg, edge) = (bg as f32, edge as f32);
        Ok(Zip::from(probabilities).and(&distances).map_collect(|&p, &distance| {
            (2.0 * p - 1.0) * (if p > 0.5 { 1.0 } else { bg } + edge * (-distance.abs() / width).exp())
        }))
    }

    fn scan(&self, evidence: ArrayView2<'_, f32>, around: &Pose, reach: &Reach) -> Result<Vec<Match>, Error> {
        Ok(Match::allowed(self.model.templates.scan(evidence, beyond(), around, reach)?, self.allowed))
    }

    /// Bends the best matches onto what is known, with the last completion standing in for the rest.
    fn complete(&self, known: ArrayView2<'_, f32>, last: &Completion, matches: &[Match], count: usize, stiffness: f64) -> Result<Completion, Error> {
        let guess = self.filled(known, if tune("jj", 1.0) > 0.0 { last.joined()? } else { last.level_set.clone() }.view(), &last.pose)?;
        let trust = known.mapv(|probability| ((probability - 0.5).abs() * 4.0 - 0.02).clamp(0.0, 1.0));
        self.model.bend_onto(guess.view(), trust.view(), first(matches, count), stiffness)
    }

    /// The canvas's probabilities, with the damage made unknown.
    fn known(&self, damage: Option<(&Damage, &Pose)>) -> Result<Array2<f32>, Error> {
        match damage {
            Some((damage, pose)) => damage.erased(self.canvas.probabilities.view(), pose, tune("reach", 4.0) as f32),
            None => Ok(self.canvas.probabilities.clone()),
        }
    }

    /// The mask on the canvas in which a level set decides what is not known.
    fn filled(&self, known: ArrayView2<'_, f32>, level_set: ArrayView2<'_, f32>, pose: &Pose) -> Result<Array2<bool>, Error> {
        let levels = on_image(level_set, pose, OUTSIDE, known.dim())?;
        Ok(Zip::from(known).and(&levels).map_collect(|&known, &level| decide(known, level)))
    }
}

fn first(matches: &[Match], count: usize) -> &[Match] {
    &matches[..count.min(matches.len())]
}
