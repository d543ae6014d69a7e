models:
  - name: int_uplift__test_cells
    description: One row per cell of text that a unit test supplies, and otherwise none. It is never built.
  - name: int_uplift__test_readings
    description: >-
      One row per cell of text, as each cleaning macro reads it. A unit test needs a model, so this one stands in
      for the macros. It is never built.

unit_tests:
  - name: numbers_are_read_as_people_write_them
    description: Group marks, currencies, percentages, accountants' brackets and wide digits, under each decimal mark.
    model: int_uplift__test_readings
    given:
      - input: ref('uplift', 'int_uplift__test_cells')
        format: sql
        rows: |
          select cell from (values
            ('1,234.5'), ('1.234,5'), ('1,234'), ('1.234'), ('0,125'), ('12,34,567'), ('1 234,5'),
            ('1' || chr(39) || '234.5'), ('-$1,200.50'), ('12,5 €'), ('(45)'), ('12.5%'), ('−7'), ('１２３円'),
            ('1e3'), ('.5'), ('1,2,3'), ('12 kg'), ('18-24'), ('$')
          ) as cells (cell)
    expect:
      rows:
        - {cell: "1,234.5", with_point: 1234.5, with_comma: null}
        - {cell: "1.234,5", with_point: null, with_comma: 1234.5}
        - {cell: "1,234", with_point: 1234, with_comma: 1.234}
        - {cell: "1.234", with_point: 1.234, with_comma: 1234}
        - {cell: "0,125", with_point: null, with_comma: 0.125}
        - {cell: "12,34,567", with_point: 1234567, with_comma: null}
        - {cell: "1 234,5", with_point: null, with_comma: 1234.5}
        - {cell: "1'234.5", with_point: 1234.5, with_comma: null}
        - {cell: "-$1,200.50", with_point: -1200.5, with_comma: null}
        - {cell: "12,5 €", with_point: null, with_comma: 12.5}
        - {cell: "(45)", with_point: -45, with_comma: -45}
        - {cell: "12.5%", with_point: 0.125, with_comma: null}
        - {cell: "−7", with_point: -7, with_comma: -7}
        - {cell: "１２３円", with_point: 123, with_comma: 123}
        - {cell: "1e3", with_point: 1000, with_comma: 1000}
        - {cell: ".5", with_point: 0.5, with_comma: null}
        - {cell: "1,2,3", with_point: null, with_comma: null}
        - {cell: "12 kg", with_point: null, with_comma: null}
        - {cell: "18-24", with_point: null, with_comma: null}
        - {cell: "$", with_point: null, with_comma: null}

  - name: what_only_an_engine_takes_for_a_number_is_not_one
    description: DuckDB would read 18_24, Spark 5d, and both infinity and NaN.
    model: int_uplift__test_readings
    given:
      - input: ref('uplift', 'int_uplift__test_cells')
        format: sql
        rows: |
          select cell from (values
            ('18_24'), ('5d'), ('inf'), ('NaN'), ('1e999'), ('-2.5e-1'), ('007'), (null)
          ) as cells (cell)
    expect:
      rows:
        - {cell: "18_24", plain_number: null, with_point: null}
        - {cell: "5d", plain_number: null, with_point: null}
        - {cell: "inf", plain_number: null, with_point: null}
        - {cell: "NaN", plain_number: null, with_point: null}
        - {cell: "1e999", plain_number: null, with_point: null}
        - {cell: "-2.5e-1", plain_number: -0.25, with_point: -0.25}
        - {cell: "007", plain_number: 7, with_point: 7}
        - {cell: null, plain_number: null, with_point: null}

  - name: dates_are_read_in_each_spelling
    description: The order of day and month, two-digit years, noon and midnight, a time zone, and days that do not exist.
    model: int_uplift__test_readings
    given:
      - input: ref('uplift', 'int_uplift__test_cells')
        format: sql
        rows: |
          select cell from (values
            ('2024-02-29'), ('2023-02-29'), ('2024年3月4日'), ('03/04/2024'), ('31.12.29'), ('12/31/30'),
            ('4-MAR-24'), ('Sept. 4, 2024'), ('1/13/2024 12:05 AM'), ('1/13/2024 12:05 PM'),
            ('1/13/2024 1:05:09 pm'), ('2024-03-04T23:30:15+09:00'), ('2024-03-04 23:30:15.025Z'), ('2024-03'), ('soon')
          ) as cells (cell)
    expect:
      rows:
        - {cell: "2024-02-29", day_first: "2024-02-29 00:00:00", month_first: "2024-02-29 00:00:00"}
        - {cell: "2023-02-29", day_first: null, month_first: null}
        - {cell: "2024年3月4日", day_first: "2024-03-04 00:00:00", month_first: "2024-03-04 00:00:00"}
        - {cell: "03/04/2024", day_first: "2024-04-03 00:00:00", month_first: "2024-03-04 00:00:00"}
        - {cell: "31.12.29", day_first: "2029-12-31 00:00:00", month_first: null}
        - {cell: "12/31/30", day_first: null, month_first: "1930-12-31 00:00:00"}
        - {cell: "4-MAR-24", day_first: "2024-03-04 00:00:00", month_first: "2024-03-04 00:00:00"}
        - {cell: "Sept. 4, 2024", day_first: "2024-09-04 00:00:00", month_first: "2024-09-04 00:00:00"}
        - {cell: "1/13/2024 12:05 AM", day_first: null, month_first: "2024-01-13 00:05:00"}
        - {cell: "1/13/2024 12:05 PM", day_first: null, month_first: "2024-01-13 12:05:00"}
        - {cell: "1/13/2024 1:05:09 pm", day_first: null, month_first: "2024-01-13 13:05:09"}
        - {cell: "2024-03-04T23:30:15+09:00", day_first: "2024-03-04 23:30:15", month_first: "2024-03-04 23:30:15"}
        - {cell: "2024-03-04 23:30:15.025Z", day_first: "2024-03-04 23:30:15.025", month_first: "2024-03-04 23:30:15.025"}
        - {cell: "2024-03", day_first: null, month_first: null}
        - {cell: "soon", day_first: null, month_first: null}

  - name: fewer_words_mean_missing_in_a_label_than_in_a_number
    description: NA may be a country and None an offer. Unknown is one of the study's own null_values.
    model: int_uplift__test_readings
    given:
      - input: ref('uplift', 'int_uplift__test_cells')
        format: sql
        rows: |
          select cell from (values
            (null), (''), ('NULL'), ('#N/A'), ('UNKNOWN'), ('NA'), ('None'), ('-'), ('0'), ('Nancy')
          ) as cells (cell)
    expect:
      rows:
        - {cell: null, is_missing_number: true, is_missing_name: true, is_missing_label: true}
        - {cell: "", is_missing_number: true, is_missing_name: true, is_missing_label: true}
        - {cell: "NULL", is_missing_number: true, is_missing_name: true, is_missing_label: true}
        - {cell: "#N/A", is_missing_number: true, is_missing_name: true, is_missing_label: true}
        - {cell: "UNKNOWN", is_missing_number: true, is_missing_name: true, is_missing_label: true}
        - {cell: "NA", is_missing_number: true, is_missing_name: true, is_missing_label: false}
        - {cell: "None", is_missing_number: true, is_missing_name: false, is_missing_label: false}
        - {cell: "-", is_missing_number: true, is_missing_name: false, is_missing_label: false}
        - {cell: "0", is_missing_number: false, is_missing_name: false, is_missing_label: false}
        - {cell: "Nancy", is_missing_number: false, is_missing_name: false, is_missing_label: false}

  - name: truth_values_are_read_and_other_words_are_not_guessed
    description: Any case, one letter, a number as an export writes it, and Japanese.
    model: int_uplift__test_readings
    given:
      - input: ref('uplift', 'int_uplift__test_cells')
        format: sql
        rows: |
          select cell from (values
            ('TRUE'), ('Yes'), ('t'), ('1.0'), ('はい'), ('False'), ('N'), ('0'), ('いいえ'), ('2'), ('not sure'),
            (null)
          ) as cells (cell)
    expect:
      rows:
        - {cell: "TRUE", truth: true}
        - {cell: "Yes", truth: true}
        - {cell: "t", truth: true}
        - {cell: "1.0", truth: true}
        - {cell: "はい", truth: true}
        - {cell: "False", truth: false}
        - {cell: "N", truth: false}
        - {cell: "0", truth: false}
        - {cell: "いいえ", truth: false}
        - {cell: "2", truth: null}
        - {cell: "not sure", truth: null}
        - {cell: null, truth: null}

  - name: labels_match_whatever_their_case_width_and_spacing
    description: Codes keep their zeros, and only a label that a study names takes No for 0.
    model: int_uplift__test_readings
    given:
      - input: ref('uplift', 'int_uplift__test_cells')
        format: sql
        rows: |
          select cell from (values
            (' Mens   E-Mail '), ('Ａｒｍ　１'), ('1.00'), ('10'), ('1.50'), ('007'), ('v1.0'), ('No'), ('TRUE'),
            ('Off'), ('None'), ('O' || chr(39) || 'Neil'), (null)
          ) as cells (cell)
    expect:
      rows:
        - {cell: " Mens   E-Mail ", label_key: "mens e-mail", meaning_key: "mens e-mail"}
        - {cell: "Ａｒｍ　１", label_key: "arm 1", meaning_key: "arm 1"}
        - {cell: "1.00", label_key: "1", meaning_key: "1"}
        - {cell: "10", label_key: "10", meaning_key: "10"}
        - {cell: "1.50", label_key: "1.50", meaning_key: "1.50"}
        - {cell: "007", label_key: "007", meaning_key: "007"}
        - {cell: "v1.0", label_key: "v1.0", meaning_key: "v1.0"}
        - {cell: "No", label_key: "no", meaning_key: "0"}
        - {cell: "TRUE", label_key: "true", meaning_key: "1"}
        - {cell: "Off", label_key: "off", meaning_key: "0"}
        - {cell: "None", label_key: "none", meaning_key: "none"}
        - {cell: "O'Neil", label_key: "o'neil", meaning_key: "o'neil"}
        - {cell: null, label_key: null, meaning_key: null}
