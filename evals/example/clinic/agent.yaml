# The body of POST /agents. The instructions are in instructions.md, the documents in knowledge/, the tests in tests/.
name: Citas Clínica Andina
model: arbolito/balanced
language: es
timezone: America/Bogota
settings:
  evalGate: true

skills:
  - name: Reagendar
    description: Cuando piden mover una cita
    instructions: Busca cupos y agenda el que el paciente elija. Solo después cancela la cita anterior.
  - name: Quejas
    description: Cuando reclaman por la atención o un cobro
    instructions: Discúlpate, avisa al equipo con escalate_to_team y no prometas devoluciones.

# With no `request`, a tool answers its `sampleResult` in simulations and the test chat, and never to a patient.
integrationSkills:
  - name: buscar_cupos
    description: Cupos de un servicio en una sede. Sin fecha, da los más próximos
    parameters:
      type: object
      properties:
        servicio: {type: string}
        sede: {type: string, enum: [Norte, Sur]}
        fecha: {type: string, format: date, description: 'El día que pide el paciente, como AAAA-MM-DD'}
      required: [servicio, sede]
    sampleResult:
      cupos: [mañana 9:20 a. m., mañana 3:40 p. m., pasado mañana 7:30 a. m.]
  - name: agendar_cita
    description: Reserva el cupo que el paciente eligió
    parameters:
      type: object
      properties:
        documento: {type: string}
        servicio: {type: string}
        sede: {type: string, enum: [Norte, Sur]}
        cupo: {type: string}
      required: [documento, servicio, sede, cupo]
    sampleResult: {estado: confirmada, codigo: CA-7305}
  - name: consultar_citas
    description: Citas pendientes de un paciente
    parameters:
      type: object
      properties:
        documento: {type: string}
      required: [documento]
    sampleResult:
      citas:
        - {codigo: CA-4821, servicio: medicina general, sede: Norte, cupo: pasado mañana 10:00 a. m.}
  - name: cancelar_cita
    description: Cancela una cita
    parameters:
      type: object
      properties:
        codigo: {type: string}
      required: [codigo]
    sampleResult: {estado: cancelada}

flow:
  start: saludo
  nodes:
    - id: saludo
      type: step
      label: Saludo y dudas
      instructions: >-
        Saluda solo la primera vez y averigua qué necesita el paciente. Si pregunta por precios, sedes, horarios,
        convenios o preparación de exámenes, busca con search_knowledge y responde únicamente con lo que encuentres.
    - id: agendar
      type: step
      label: Agendar
      instructions: >-
        Pregunta el servicio y la sede, si faltan. Usa buscar_cupos, con la fecha si pidió un día, y ofrece hasta
        tres. Cuando el paciente elija, pide su documento y usa agendar_cita. Confirma día, hora, sede y código.
    - id: cambiar
      type: step
      label: Cambiar o cancelar
      instructions: >-
        Pide el documento y usa consultar_citas. Dile al paciente qué cita tiene. Si confirma que quiere cancelarla,
        usa cancelar_cita. Si quiere moverla, sigue el procedimiento Reagendar.
    - {id: agendada, type: end, label: Cita agendada, outcome: resolved}
    - {id: cambiada, type: end, label: Cita cambiada o cancelada, outcome: resolved}
    - {id: resuelta, type: end, label: Duda resuelta, outcome: resolved}
    - {id: recepcion, type: handoff, label: Recepción}
  edges:
    - {from: saludo, to: agendar, condition: Quiere una cita nueva}
    - {from: saludo, to: cambiar, condition: Ya tiene una cita}
    - {from: saludo, to: resuelta, condition: Se despide sin más dudas}
    - {from: saludo, to: recepcion, condition: Urgencia o pide una persona}
    - {from: agendar, to: agendada, condition: La cita quedó reservada}
    - {from: agendar, to: recepcion, condition: Urgencia o pide una persona}
    - {from: cambiar, to: cambiada, condition: Quedó movida o cancelada}
    - {from: cambiar, to: recepcion, condition: Urgencia o pide una persona}

layout:
  saludo: {x: 40, y: 240}
  agendar: {x: 460, y: 40}
  cambiar: {x: 460, y: 440}
  resuelta: {x: 460, y: 660}
  agendada: {x: 880, y: 60}
  recepcion: {x: 880, y: 260}
  cambiada: {x: 880, y: 460}
