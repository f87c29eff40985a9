"""CSV to HTML with Evidently. Runs in the peer's own environment: run_evidently.py DATA OUTPUT."""

import sys

import pandas as pd
from evidently import BinaryClassification, DataDefinition, Dataset, Report
from evidently.presets import ClassificationPreset

columns = DataDefinition(classification=[BinaryClassification(target="label", prediction_probas="score")])
data = Dataset.from_pandas(pd.read_csv(sys.argv[1]), data_definition=columns)
Report([ClassificationPreset()]).run(data).save_html(sys.argv[2])
