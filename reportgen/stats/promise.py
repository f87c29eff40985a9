"""The AUC that risks promise: what they would score if outcomes were drawn from them.

It is the model-based concordance of van Klaveren, Gönen, Steyerberg and Vergouwe (2016), Statistics in
Medicine 35:4136. Cases that are much alike promise a low AUC, however right the model is about them.
"""

from reportgen.stats.arrays import FloatArray, ratio


def binned_auc(negatives: FloatArray, positives: FloatArray) -> FloatArray:
    """The AUC of each class's weight in ascending score bins, along the last axis. Ties count half."""
    outranked = negatives.cumsum(axis=-1) - negatives / 2
    return ratio((positives * outranked).sum(axis=-1), positives.sum(axis=-1) * negatives.sum(axis=-1))


def promised_auc(weights: FloatArray, risks: FloatArray) -> FloatArray:
    """The AUC that cases of these weights and risks should give, in ascending score bins on the last axis."""
    return binned_auc(weights * (1 - risks), weights * risks)
