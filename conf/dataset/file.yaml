# svmlab run dataset=file dataset.path=mine.csv dataset.target=outcome
name: file
path: null
test_path: null       # null: split the rows of path
target: null          # a name, or a position from 0; null: the last column
drop: null            # columns to leave out
keep: null            # columns to use though they look like identifiers
categorical: null     # columns whose values are categories, taken literally
missing: null         # more spellings of a missing value

# Worked out from the file when null.
format: null          # csv, excel, parquet, arff or libsvm
sheet: null
encoding: null
delimiter: null
skip_rows: null       # rows above the table
header: null          # true or false
decimal: null         # point or comma
date_format: null     # such as "%d/%m/%Y"
case_sensitive: null  # true: "a" and "A" are different labels and categories
