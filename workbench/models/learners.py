"""Every learner, by its name on the command line and in files."""

from workbench.models.c45 import C45, ID3
from workbench.models.c50 import C50
from workbench.models.cart import CART
from workbench.models.chaid import CHAID
from workbench.models.model import Learner
from workbench.models.quest import QUEST
from workbench.models.statistical.bayes import Bayes
from workbench.models.statistical.linear import Linear
from workbench.models.statistical.logistic import Logistic
from workbench.models.statistical.neural import Neural
from workbench.models.statistical.nonlinear import Nonlinear
from workbench.models.statistical.svm import SVM

LEARNERS: dict[str, type[Learner]] = {
    learner.key: learner
    for learner in (C50, CART, C45, ID3, CHAID, QUEST, Neural, SVM, Bayes, Logistic, Linear, Nonlinear)
}
