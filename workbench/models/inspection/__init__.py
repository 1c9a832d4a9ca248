"""Why a node of a tree is as it is, in the figures of the learner that made it."""
