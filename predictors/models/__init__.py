from predictors.models.accounts import ApiToken, Role, SentForm, User
from predictors.models.events import Event, WriteLock
from predictors.models.matrices import ConfusionMatrix, StatusChange
from predictors.models.past import EVER, EarlierState, KeepsHistory
from predictors.models.predictors import LabelRule, Predictor, Version
from predictors.models.schemes import Organism, Scheme
from predictors.models.shipped import ShippedEntry
