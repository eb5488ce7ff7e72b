//! A scene's joints, and the checks on the entities that they name.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::description::Scene;
use crate::content::error::{at_most, suggest};
use crate::content::{Invalid, JointSpec};
use crate::limits::MAX_JOINTS;

/// One `[[joint]]` table, in radians and metres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SceneJoint {
    #[serde(rename = "entity")]
    pub entity: String,
    #[serde(rename = "base")]
    pub base: Option<String>,
    #[serde(rename = "spec")]
    pub spec: JointSpec,
}

impl Scene {
    pub(super) fn validate_joints(&self) -> Result<(), Invalid> {
        at_most("joint", self.joints.len(), MAX_JOINTS, "tables")?;
        let unrepeated = self.placements.iter().filter(|placement| placement.repeat.is_none()).map(|it| &it.spawn);
        let named = BTreeMap::from_iter(unrepeated.filter_map(|spawn| Some((spawn.name.as_deref()?, spawn))));
        let end = |key: &str, name: &str| {
            let Some(spawn) = named.get(name) else {
                let problem = format!("is \"{name:.60}\", and no entity without `repeat` has that name");
                return Err(Invalid::new(key, problem, suggest(name, &Vec::from_iter(named.keys().copied()))));
            };
            Ok((&spawn.name, self.space_id(&spawn.space), spawn.blueprint.body))
        };
        let validate = |SceneJoint { entity, base, spec }: &SceneJoint| {
            JointSpec::validate_ends(end("entity", entity)?, base.as_ref().map(|base| end("base", base)).transpose()?)?;
            spec.validate()
        };
        let mut joints = self.joints.iter().enumerate();
        joints
            .try_for_each(|(index, joint)| validate(joint).map_err(|error| error.under(format_args!("joint[{index}]"))))
    }
}
