# Model-written and model-labelled. The keys are explained in zh.yaml.
skill:
  card: {name: Request a repair, description: Ask maintenance to repair a machine}
  inputs:
    - name: device
      type: VALUE_TYPE_STRING
      rules:
        choices:
          - {value: P-01, aliases: [coolant pump 1]}
          - {value: K-04, aliases: [laser cutter 4]}
    - name: urgency
      type: VALUE_TYPE_STRING
      rules:
        choices:
          - {value: URGENT}
          - {value: ROUTINE}
    - name: fault
      type: VALUE_TYPE_STRING
      rules: {label: {en: what is broken}}

sentences:
  Would you kindly log a repair: {}
  Repair the pump, bearing is noisy: {device: [P-01], fault: [bearing is noisy, noisy]}
  This is Sam on nights, I need a repair: {}
  Repair the cutter, drop everything: {device: [K-04], urgency: [URGENT]}
  Belt snapped, no hurry with the repair: {urgency: [ROUTINE], fault: [Belt snapped]}
  I need a repair, but not for the pump: {}
  Screen went blank, send someone to repair it: {fault: [Screen went blank]}
  Book a repair for the cutter: {device: [K-04]}
