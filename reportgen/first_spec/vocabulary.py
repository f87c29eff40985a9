"""What people and their tools call columns and classes."""

import re

from reportgen.spec.names import fold


def words_of(name: str) -> list[str]:
    """A name's words, in lower case. `rawPrediction`, `.pred_class` and `p1` each have two."""
    return re.findall(r"[^\W\d_]+|\d+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Columns of actual classes, from the surest name down.
TRUTH = _set("true truth actual actuals obs observed gold gt groundtruth ytrue ytest reference references")
LABEL = _set("label labels target targets outcome y")
TAGS = _set("tags genres topics findings categories classes codes")
OUTCOME = _set(
    "class status diagnosis response result species sentiment category intent event fraud churn churned "
    "default defaulted survived died death mortality disease spam bad converted clicked readmitted exited"
)

# Models' outputs.
PREDICTION = _set(
    "pred preds predict predicted prediction predictions ypred hat yhat says rule decision call estimate "
    "guess judge verdict output answer"
)
PROBABILITY = _set("p pr prob probs proba probas probability probabilities phat softmax posterior propensity")
LOGIT = _set("logit logits logodds odds logprob logprobs")
MARGIN = _set("decision margin raw")
SCORE = _set("score scores risk pd points rating likelihood")
CONFIDENCE = _set("confidence conf certainty")
MODEL = _set(
    "model clf classifier baseline champion challenger candidate production incumbent ensemble oof "
    "lr logreg logistic glm glmnet lasso ridge lda qda svm svc knn nb bayes tree rf forest gbm gbdt xgb "
    "xgboost lgb lgbm lightgbm catboost nn mlp cnn lstm resnet bert roberta llm gpt"
)
RIVAL = _set("old new current previous prod calibrated platt isotonic")
OUTPUT = PREDICTION | PROBABILITY | LOGIT | MARGIN | SCORE | CONFIDENCE | MODEL
# Worked out from a model's output, often with the label's help.
BY_PRODUCT = _set(
    "correct incorrect wrong error err loss residual resid entropy uncertainty std sd se variance lower "
    "upper ci threshold cutoff latency shap auc accuracy"
)
TUNING = _set(
    "mtry alpha lambda gamma sigma cost penalty mixture cp eta depth trees estimators neighbors shrinkage "
    "decay dropout temperature learning param parameter epoch step seed"
)

# How the rows came about.
IDENTIFIER = _set("id ids idx index row rowid rowindex rownum unnamed uuid key number no")
SUBJECT = _set("patient subject participant person user customer client member account case sample")
FOLD = _set("fold folds kfold resample cv")
REPEAT = _set("repeat repeats rep repetition iteration iter seed run trial")
VARIANT = _set("model config wflow algorithm learner classifier method estimator object checkpoint")
SPLIT = _set("split set subset partition dataset stage phase")
ROLES = {
    **dict.fromkeys(_set("train training trn"), "train"),
    **dict.fromkeys(_set("validation valid val validate dev tune tuning calibration"), "validation"),
    **dict.fromkeys(_set("test testing holdout heldout eval evaluation oot"), "test"),
}
WEIGHT = _set("weight weights w wt wts wgt")
FREQUENCY = _set("n count counts cnt freq frequency cases")
SAMPLING = _set("sample sampling survey case instance ipw")
TIME = _set("date time timestamp ts datetime dt at day week month period")
BIRTH = _set("birth dob born birthday birthdate")

# What describes a case.
ATTRIBUTE = _set(
    "sex gender male female race ethnicity age region country state city site hospital segment group channel "
    "device language source version year month day weekday hour quarter week"
)
PERSONAL = BIRTH | _set(
    "email mail phone mobile address name surname firstname lastname username ssn ip iban passport mrn"
)

# Classes.
POSITIVE = _set(
    "1 +1 yes y t pos positive fraud fraudulent spam sick ill disease diseased malignant cancer abnormal "
    "anomaly attack malicious phishing toxic bad default defaulted churn churned dead died death event case"
)
NEGATIVE = _set(
    "0 -1 no n f neg negative legit legitimate genuine ham well healthy benign normal good ok clean safe "
    "paid repaid retained stay stayed alive control none other"
)
NEGATION = _set("no not non")
UNLABELLED = _set(
    "-1 -9 -99 -100 -999 -9999 99 255 999 9999 unknown unlabeled unlabelled pending tbd missing"
)
ABSTENTION = _set("unsure abstain abstained unknown uncertain undecided refused refusal invalid error skip")
