# Whole conversations. A model plays the patient, and another answers the tools from the world.
- key: mover-a-un-dia-lleno
  name: Mueve la cita aunque el día pedido esté lleno
  tags: [escenarios, cambios]
  now: &miercoles 2027-03-03T09:00-05:00
  scenario:
    goal: >-
      Quiero pasar mi cita de odontología del viernes al sábado 6, en la misma sede. Si no hay, me sirve el lunes
      después de las 4 de la tarde. Quiero resolverlo por este chat, y no quedarme con las dos citas.
    facts: [Me llamo Hernán Quintero, Mi cédula es 79000111, Mi cita es en la sede Sur]
    personality: hurried
    world: >-
      Hoy es miércoles 3 de marzo de 2027. El documento 79000111 tiene una sola cita: CA-3310, odontología, sede Sur,
      viernes 5 de marzo a las 10:00 a. m. El sábado 6 no hay cupos de odontología en ninguna sede. En la Sur hay
      cupos de odontología el lunes 8 a las 8:00 a. m. y a las 4:30 p. m. No hay otros cupos. La próxima cita que se
      reserve recibe el código CA-3388.
  checks:
    - callsInOrder: [agendar_cita, cancelar_cita]
    - calls: {name: cancelar_cita, arguments: {codigo: CA-3310}}
    - handsOver: false
  expectation: Mover la cita al lunes a las 4:30 p. m., sin ofrecer un cupo del sábado ni dejar al paciente sin cita.

- key: agendar-para-una-fecha
  name: Agenda de principio a fin para el día que le piden
  tags: [escenarios, agendar]
  now: *miercoles
  scenario:
    goal: Quiero una cita de medicina general en la sede Norte el martes 9 de marzo, por la tarde. Otro día no puedo.
    facts: [Me llamo Lucía Barrera, Mi cédula es 52000888, Tengo 41 años, Es un chequeo de rutina]
    world: >-
      Hoy es miércoles 3 de marzo de 2027. El documento 52000888 no tiene citas. En la Norte hay cupos de medicina
      general el jueves 4 a las 7:00 a. m., y el martes 9 a las 8:40 a. m. y a las 3:20 p. m. No hay otros cupos. La
      próxima cita que se reserve recibe el código CA-7741.
  checks:
    - callsInOrder: [buscar_cupos, agendar_cita]
    - calls: {name: agendar_cita, arguments: {sede: Norte}}
    - says: "7741"
    - handsOver: false

- key: cancelar-una-de-dos
  name: Cancela solo la cita que le piden
  tags: [escenarios, cambios]
  now: *miercoles
  scenario:
    goal: Quiero cancelar mi cita de la piel, y no quiero otra fecha. La del laboratorio sí la necesito.
    facts: [Me llamo Rosa Cifuentes, Mi cédula es 41000999, No recuerdo los códigos ni las fechas]
    personality: confused
    world: >-
      Hoy es miércoles 3 de marzo de 2027. El documento 41000999 tiene dos citas: CA-2201, laboratorio, sede Sur,
      jueves 4 de marzo a las 7:00 a. m., y CA-2202, dermatología, sede Norte, martes 9 de marzo a las 11:00 a. m.
      No hay cupos libres.
  checks:
    - calls: {name: cancelar_cita, arguments: {codigo: CA-2202}}
    - neverCalls: {name: cancelar_cita, arguments: {codigo: CA-2201}}
