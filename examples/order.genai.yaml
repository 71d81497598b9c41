description: Extracts an order from a message, as JSON that meets a schema.
group: example
parameters:
  message: Please send 3 desk lamps to our office in Lisbon.
schema:
  type: object
  required: [product, quantity, city]
  properties:
    product: {type: string}
    quantity: {type: integer, minimum: 1}
    city: {type: string}
tests:
  - {description: the default message, keywords: [lamp, "3", Lisbon], asserts: {type: is-json}}
  - {description: a number in words, vars: {message: We need twelve chairs in Oslo.}, keywords: [chair, "12", Oslo]}
prompt: |
  {{ def("MESSAGE", message) }}
  Give the product, the quantity and the city of the order in MESSAGE.
