//! The saved form of joints and contacts.

use farfield_shm::wire::EntityId;

use super::Save;
use super::entities::SavedPose;
use crate::content::{Joint, Motor};
use crate::physics::{JointId, JointInstance};
use crate::state::contacts::ContactSet;
use crate::state::joints::Joints;

/// Two entities that touch, and which of them is a sensor if either is.
pub(crate) type SavedContact = ((EntityId, EntityId), Option<EntityId>);

saved_struct! {
    struct SavedJoint for JointInstance {
        body: EntityId = body,
        base: Option<EntityId> = base,
        joint: Joint = joint,
        motor: Option<Motor> = motor,
        in_body: SavedPose = in_body,
        in_base: SavedPose = in_base,
        #[serde(default)]
        break_force: Option<f64> = break_force,
        #[serde(default)]
        break_torque: Option<f64> = break_torque,
        #[serde(default)]
        angle_hint: f64 = angle_hint,
    }
}

impl Save for Joints {
    type Saved = Vec<(JointId, SavedJoint)>;

    fn save(&self) -> Self::Saved {
        self.iter().map(|(id, joint)| (id, joint.save())).collect()
    }

    fn load(saved: Self::Saved) -> Result<Self, String> {
        let mut joints = Self::default();
        for (id, joint) in saved {
            joints.insert(id, Save::load(joint)?);
        }
        Ok(joints)
    }
}

impl Save for ContactSet {
    type Saved = Vec<SavedContact>;

    fn save(&self) -> Self::Saved {
        self.iter().collect()
    }

    fn load(saved: Self::Saved) -> Result<Self, String> {
        let mut contacts = Self::default();
        saved.into_iter().for_each(|(pair, sensor)| _ = contacts.insert(pair, sensor));
        Ok(contacts)
    }
}
