//! The camera's part of a calibration. It keeps the first picture itself, so a later version can learn more from it.

use base64::{Engine, prelude::BASE64_STANDARD};
use glam::{DVec2, IVec2};
use serde::{Deserialize, Serialize};

use super::{
    picture::Picture,
    plan::{PITCH, Plan, PlanSource},
    raster::dots,
    reading::Blindness,
    sight::Sight,
    view::{CameraView, Corners, Pixel},
};
use crate::{
    base::{
        Term,
        document::{Document, InputError},
        message,
        units::{Mm, Point, Ratio, rounded},
    },
    games::tictactoe::{Board, Cell, Mark},
    model::scene::Scene,
};

const LONGEST_SIDE: u32 = 800;
const LINE_LENGTH: usize = 112;
/// So many tokens on racks, none left further than this from its slot, correct the clicks and find the distortion.
const ENOUGH_LANDMARKS: usize = 4;
const WORST_LANDMARK: Mm = Mm(0.8);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CameraCalibration {
    pub view: CameraView,
    shows: String,
    /// Only the part around the slots is kept: from this pixel on, and so many times smaller.
    corner: (u32, u32),
    shrink: u32,
    /// A JPEG, in lines of Base64.
    picture: Vec<String>,
}

impl CameraCalibration {
    pub fn require_suited(scene: &Scene) -> Result<(), InputError> {
        Plan::of(scene).map(drop)
    }

    /// Refuses a picture that it could not then read as `shows`.
    pub fn learn(scene: &Scene, picture: &Picture, corners: Corners, shows: Board) -> Result<Self, InputError> {
        let plan = Plan::of(scene)?;
        let view = CameraView { size: picture.size(), corners, distortion: Ratio(0.0) };
        view.validate()?;
        let (corner, size, shrink) = excerpt(&plan, &view);
        let text = BASE64_STANDARD.encode(picture.excerpt(corner, size, shrink).to_jpeg());
        let lines = text.as_bytes().chunks(LINE_LENGTH).map(|line| String::from_utf8_lossy(line).into_owned());
        let mut camera = Self { view, shows: shows.to_string(), corner, shrink, picture: lines.collect() };
        let reading = camera.sight(scene)?.read(picture)?;
        if reading.blindness == Some(Blindness::Swapped) {
            let remedy = "check that cell 1 is nearest to the arm, that X and O are not swapped in what the board shows, and which rack is whose";
            return Err(InputError::new(format!("learnt so, {}", Blindness::Swapped), remedy));
        }
        if reading.board() != Some(shows) {
            let problem = format!("the picture does not bear out {shows}: learnt so, it reads {}", reading.placement());
            let remedy = "give the rows from cell 1 on, check the corners, and keep hands and shadows off the field";
            return Err(InputError::new(problem, remedy));
        }
        let slots = scene.table.slots();
        let landmarks: Vec<(Pixel, Point)> =
            reading.on_racks().map(|token| (token.pixel, slots[&token.slot])).collect();
        let (fitted, worst) = view.fitted_to(&landmarks, plan.corner_cells);
        if landmarks.len() >= ENOUGH_LANDMARKS && worst < WORST_LANDMARK {
            camera.view = fitted;
        }
        camera.round_off();
        camera.sight(scene)?.require_borne_out(shows)?;
        Ok(camera)
    }

    /// Drops digits that mean nothing.
    pub fn round_off(&mut self) {
        self.view.corners.0 =
            self.view.corners.0.map(|Pixel(across, down)| Pixel(rounded(across, 2), rounded(down, 2)));
        self.view.distortion.0 = rounded(self.view.distortion.0, 4);
    }

    pub fn sight(&self, scene: &Scene) -> Result<Sight, InputError> {
        let source = PlanSource { picture: &self.first_picture()?, corner: self.corner, shrink: self.shrink };
        Sight::learn(Plan::of(scene)?, self.view, source, self.board()?)
    }

    fn first_picture(&self) -> Result<Picture, InputError> {
        let damaged = || InputError::new("the camera's picture is damaged", message![Term::CalibrateCamera, " again"]);
        Picture::decode(&BASE64_STANDARD.decode(self.picture.concat()).map_err(|_| damaged())?).map_err(|_| damaged())
    }

    fn board(&self) -> Result<Board, InputError> {
        let board = Board::parse(&self.shows);
        let board =
            board.ok_or_else(|| InputError::new(format!("`{}` is no board", self.shows), "write it as XO./.X./..O"))?;
        let has = |mark| Cell::all().any(|cell| board.at(cell) == mark);
        match [(Some(Mark::X), "X"), (Some(Mark::O), "O"), (None, "empty cell")]
            .into_iter()
            .find(|(mark, _)| !has(*mark))
        {
            Some((_, missing)) => Err(InputError::new(
                format!("{board} has no {missing} to learn from"),
                "take a picture with an X, an O and an empty cell; two of each is better",
            )),
            None => Ok(board),
        }
    }

    /// Checks it as read from the key `camera`.
    pub fn validate(&self, file: &Document) -> Result<(), InputError> {
        self.view.validate().map_err(|error| file.locate("camera.view", error))?;
        file.within("camera.view.distortion", self.view.distortion, -0.5..=0.5)?;
        file.within("camera.shrink", Ratio(self.shrink.into()), 1.0..=256.0)?;
        let size = self.first_picture().map_err(|error| file.locate("camera.picture", error))?.size();
        let far_corner = |start: u32, length: u32| f64::from(start) + f64::from(length) * f64::from(self.shrink);
        if !self.view.has(Pixel(far_corner(self.corner.0, size.0), far_corner(self.corner.1, size.1))) {
            return Err(file.error(
                "camera.shrink",
                "the kept part does not fit into the camera's picture",
                message![Term::CalibrateCamera, " again"],
            ));
        }
        self.board().map(drop).map_err(|error| file.locate("camera.shows", error))
    }
}

/// The corner, the size and the shrinking of the part of a picture that holds the plan, with room for a better view.
fn excerpt(plan: &Plan, view: &CameraView) -> ((u32, u32), (u32, u32), u32) {
    const ROOM: i32 = 16;
    let projection = view.projection(plan.corner_cells);
    let whole = DVec2::new(view.size.0.into(), view.size.1.into());
    let pixels = dots(IVec2::splat(-ROOM), plan.size + ROOM, 8).map(|dot| plan.pixel_of(&projection, dot.as_vec2()));
    let (low, high) = pixels
        .chain(view.corners.0)
        .map(|pixel| pixel.vector().max(DVec2::ZERO).min(whole))
        .fold((whole, DVec2::ZERO), |(low, high), pixel| (low.min(pixel), high.max(pixel)));
    let corner = low.as_uvec2();
    let size = high.as_uvec2() - low.as_uvec2();
    let shrink = ((view.pitch() / f64::from(1.5 * PITCH)) as u32).max(size.max_element().div_ceil(LONGEST_SIDE)).max(1);
    (corner.into(), (size / shrink).max(glam::UVec2::ONE).into(), shrink)
}
