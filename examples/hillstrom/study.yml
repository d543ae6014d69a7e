# Kevin Hillstrom's MineThatData e-mail experiment (2008): 64,000 customers, two e-mails, a control.
name: hillstrom
source: ../../build/data/hillstrom.csv
treatment:
  column: segment
  control: No E-Mail
  shares: {No E-Mail: 0.333, Mens E-Mail: 0.333, Womens E-Mail: 0.333}
outcomes: [visit, conversion, {column: spend, measured_in: USD}]
features: [recency, history, mens, womens, newbie, zip_code, channel]
# The data has no prices. These are illustrative: a 30% margin, and 5 cents an e-mail.
economics: {outcome: spend, value: 0.3, contact_cost: 0.05, currency: USD}
