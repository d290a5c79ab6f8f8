INSERT INTO samples VALUES
  (1, 0.123456, 12.50, 0.123456, 0.1, 7, 10, 'Hello world', 'a', 'a ', '2024-02-29', '2024-02-29 08:15:30.25', true, ARRAY['x', 'y'], ARRAY[1, 2, 3], '36 hours', 'happy', '2024-02-29 23:30:00+00', '{"a": {"b": "x"}, "$ref": 1.5, "l": [1, 2]}', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'),
  (2, -2.5, 0.05, 2.5, 1234567, -7, 3, 'a%b_c', 'ab', 'ab', '2023-12-31', '1969-12-31 23:59:59.5', false, CAST(ARRAY[] AS text[]), ARRAY[4, NULL], '1 month 2 days', 'sad', '2023-07-01 00:00:00+02', '[1, null]', NULL),
  (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
